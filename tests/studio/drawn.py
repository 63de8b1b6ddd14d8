"""Looking at what a canvas shows."""

_FIND = """([canvas, [red, green, blue], [left, right], below]) => {
    const view = document.querySelector(canvas);
    const width = Math.floor(view.width * (right - left));
    const { data } = view.getContext("2d").getImageData(view.width * left, 0, width, view.height);
    for (let n = 0; n < data.length; n += 4) {
        if (data[n] == red && data[n + 1] == green && data[n + 2] == blue && data[n + 3] == 255) {
            return n / 4 / width > below && n / 4 / width;
        }
    }
}"""
AMBER, BLUE, WHITE = "ffc857", "5ad1ff", "f5f3ee"


def top_of(page, canvas, colour, across=(0, 1), below=0):
    """Waits until the colour is drawn, none of it above the row `below`, and gives its top row."""
    arguments = [canvas, list(bytes.fromhex(colour)), across, below]
    return page.wait_for_function(_FIND, arg=arguments, polling=200).json_value()
