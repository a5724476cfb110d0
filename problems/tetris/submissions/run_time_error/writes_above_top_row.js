// Crashes: writes the piece into the board even where it rests above the top row.
"use strict";

const BOX = 4;
const HEIGHT = 6;
const WIDTH = 10;

function filledCells(lines) {
  return lines.flatMap((line, row) => [...line.matchAll(/#/g)].map(({ index }) => [row, index]));
}

function rowsCompleted(board, start) {
  const canFall = ([row, column]) => row + 1 < HEIGHT && board[row + 1]?.[column] !== "#";
  let cells = start;
  while (cells.every(canFall)) cells = cells.map(([row, column]) => [row + 1, column]);

  const filled = board.map((line) => [...line]);
  for (const [row, column] of cells) filled[row][column] = "#";
  return filled.filter((line) => !line.includes(".")).length;
}

const lines = require("fs").readFileSync(0, "utf8").trim().split(/\s+/);
while (lines.length > 0) {
  let piece = filledCells(lines.splice(0, BOX));
  const board = lines.splice(0, HEIGHT);
  let best = 0;
  for (let turns = 0; turns < 4; turns++) {
    for (let left = 1 - BOX; left < WIDTH; left++) {
      const start = piece.map(([row, column]) => [row - BOX, column + left]);
      if (start.some(([, column]) => column < 0 || column >= WIDTH)) continue;
      best = Math.max(best, rowsCompleted(board, start));
    }
    piece = piece.map(([row, column]) => [column, BOX - 1 - row]);
  }
  console.log(best);
}
