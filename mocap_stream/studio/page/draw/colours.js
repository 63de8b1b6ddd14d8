const PALETTE = [
  "#ffc857", "#5ad1ff", "#ff8fc7", "#7ee2a8", "#b9a3ff", "#ff9b63", "#e4f27a", "#f5f3ee",
];

export const GREY = "#8790a6";

/** `row` counts from 0. */
export const colour = (row) => PALETTE[row % PALETTE.length];
