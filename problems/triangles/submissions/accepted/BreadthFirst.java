// Breadth-first search over a graph of cells, skipping picks that an earlier pick removed.
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import java.util.Scanner;

public class BreadthFirst {
    public static void main(String[] args) {
        Scanner input = new Scanner(System.in);
        int rows = input.nextInt();
        StringBuilder cells = new StringBuilder();
        for (int row = 0; row < rows; row++) cells.append(input.next());

        List<List<Integer>> removes = new ArrayList<>();
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column <= 2 * row; column++) {
                removes.add(removedBy(cells, rows, row, column));
            }
        }

        BitSet everRemoved = new BitSet();
        int best = 0;
        for (int pick = 0; pick < cells.length(); pick++) {
            if (everRemoved.get(pick)) continue;
            BitSet removed = new BitSet();
            removed.set(pick);
            Queue<Integer> queue = new ArrayDeque<>(List.of(pick));
            int score = 0;
            while (!queue.isEmpty()) {
                int cell = queue.remove();
                if (Character.isDigit(cells.charAt(cell))) score++;
                for (Integer next : removes.get(cell)) {
                    if (removed.get(next)) continue;
                    removed.set(next);
                    queue.add(next);
                }
            }
            everRemoved.or(removed);
            best = Math.max(best, score);
        }
        System.out.println(best);
    }

    private static List<Integer> removedBy(CharSequence cells, int rows, int row, int column) {
        List<Integer> targets = new ArrayList<>();
        char cell = cells.charAt(row * row + column);
        if (cell == 'R') {
            // Linking each R only as far as the next one keeps the graph small.
            for (int step : new int[] {-1, 1}) {
                for (int c = column + step; c >= 0 && c <= 2 * row; c += step) {
                    targets.add(row * row + c);
                    if (cells.charAt(row * row + c) == 'R') break;
                }
            }
            return targets;
        }
        int step = column % 2 == 0 ? 1 : -1;
        int[][] neighbours = {{row, column - 1}, {row, column + 1}, {row + step, column + step}};
        for (int[] neighbour : neighbours) {
            int r = neighbour[0], c = neighbour[1];
            if (r >= rows || c < 0 || c > 2 * r) continue;
            if (cell == 'A' || cells.charAt(r * r + c) == cell) targets.add(r * r + c);
        }
        return targets;
    }
}
