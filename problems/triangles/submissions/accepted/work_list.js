// Grows a work list from each pick, skipping picks that an earlier pick removed.
"use strict";

const board = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).slice(1);
const cells = board.map((line, row) =>
  Array.from(line, (kind, column) => ({ kind, row, column, removedBy: null })),
);

function targetsOf({ kind, row, column }) {
  if (kind === "R") return cells[row];
  const step = column % 2 === 0 ? 1 : -1;
  const across = cells[row + step]?.[column + step];
  return [cells[row][column - 1], cells[row][column + 1], across].filter(
    (neighbour) => neighbour && (kind === "A" || neighbour.kind === kind),
  );
}

for (const cell of cells.flat()) cell.targets = targetsOf(cell);

let best = 0;
for (const pick of cells.flat()) {
  if (pick.removedBy) continue;
  pick.removedBy = pick;
  const removed = [pick];
  for (const cell of removed) {
    for (const target of cell.targets) {
      if (target.removedBy === pick) continue;
      target.removedBy = pick;
      removed.push(target);
    }
  }
  best = Math.max(best, removed.filter(({ kind }) => kind !== "A" && kind !== "R").length);
}
console.log(best);
