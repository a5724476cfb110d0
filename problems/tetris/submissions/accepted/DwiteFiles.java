// Simulates every drop, using the contest's files. The piece may rest above the top row.
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

public class DwiteFiles {
    private static final int SETS = 5, BOX = 4, HEIGHT = 6, WIDTH = 10;

    public static void main(String[] args) throws IOException {
        try (Scanner input = new Scanner(new File("DATA5.txt"));
                PrintWriter output = new PrintWriter("OUT5.txt")) {
            for (int set = 0; set < SETS; set++) output.println(solveSet(input));
        }
    }

    private static int solveSet(Scanner input) {
        List<Cell> piece = new ArrayList<>();
        for (int row = 0; row < BOX; row++) {
            String line = input.next();
            for (int column = 0; column < BOX; column++) {
                if (line.charAt(column) == '#') piece.add(new Cell(row, column));
            }
        }
        String[] board = new String[HEIGHT];
        for (int row = 0; row < HEIGHT; row++) board[row] = input.next();

        int best = 0;
        for (int turns = 0; turns < 4; turns++) {
            for (int left = 1 - BOX; left < WIDTH; left++) {
                if (!fits(board, piece, -BOX, left)) continue;
                best = Math.max(best, rowsCompleted(board, piece, left));
            }
            piece.replaceAll(cell -> new Cell(cell.column(), BOX - 1 - cell.row()));
        }
        return best;
    }

    private static boolean fits(String[] board, List<Cell> piece, int top, int left) {
        for (Cell cell : piece) {
            int row = top + cell.row(), column = left + cell.column();
            if (column < 0 || column >= WIDTH || row >= HEIGHT) return false;
            if (row >= 0 && board[row].charAt(column) == '#') return false;
        }
        return true;
    }

    private static int rowsCompleted(String[] board, List<Cell> piece, int left) {
        int top = -BOX;
        while (fits(board, piece, top + 1, left)) top++;
        int complete = 0;
        for (int row = 0; row < HEIGHT; row++) {
            int gaps = board[row].replace("#", "").length();
            for (Cell cell : piece) {
                if (top + cell.row() == row) gaps--;
            }
            if (gaps == 0) complete++;
        }
        return complete;
    }

    private record Cell(int row, int column) {}
}
