// Mistake: joins cells with union-find, as if removal went both ways.
"use strict";

const board = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).slice(1);
const cellNumber = (row, column) => row * row + column;
const parent = Array.from({ length: board.length ** 2 }, (_, cell) => cell);

function find(cell) {
  while (parent[cell] !== cell) {
    parent[cell] = parent[parent[cell]];
    cell = parent[cell];
  }
  return cell;
}

function targetsOf(row, column) {
  const kind = board[row][column];
  if (kind === "R") return Array.from(board[row], (_, other) => [row, other]);
  const step = column % 2 === 0 ? 1 : -1;
  const neighbours = [
    [row, column - 1],
    [row, column + 1],
    [row + step, column + step],
  ];
  return neighbours.filter(([r, c]) => board[r]?.[c] && (kind === "A" || board[r][c] === kind));
}

for (let row = 0; row < board.length; row++) {
  for (let column = 0; column <= 2 * row; column++) {
    for (const [r, c] of targetsOf(row, column)) {
      const root = find(cellNumber(row, column));
      parent[find(cellNumber(r, c))] = root;
    }
  }
}

const scores = parent.map(() => 0);
[...board.join("")].forEach((kind, cell) => {
  if (kind !== "A" && kind !== "R") scores[find(cell)]++;
});
console.log(Math.max(...scores));
