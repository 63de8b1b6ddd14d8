"""What has been taught: poses, their examples, and the file that keeps them."""
