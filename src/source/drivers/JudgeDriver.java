import java.io.PrintStream;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** Reads the arguments, calls the submission's method and prints the result. */
public class JudgeDriver {
    private static String input;
    private static int at;

    private static String token() {
        while (Character.isWhitespace(input.charAt(at))) at++;
        int start = at;
        while (!Character.isWhitespace(input.charAt(at))) at++;
        String token = input.substring(start, at);
        while (" \t\r".indexOf(input.charAt(at)) >= 0) at++;
        if (input.charAt(at) == '\n') at++;
        return token;
    }

    private static Object read(Class<?> type) {
        if (type == int.class) return Integer.parseInt(token());
        if (type == long.class) return Long.parseLong(token());
        if (type == double.class) return Double.parseDouble(token());
        if (type == String.class) {
            int end = input.indexOf('\n', at);
            if (end < 0) return "";
            String line = input.substring(at, end);
            at = end + 1;
            return line;
        }
        Object items = Array.newInstance(type.getComponentType(), Integer.parseInt(token()));
        for (int index = 0; index < Array.getLength(items); index++) {
            Array.set(items, index, read(type.getComponentType()));
        }
        return items;
    }

    private static String text(Object value) {
        if (value instanceof Double) return String.format(Locale.ROOT, "%.12f", value);
        if (!value.getClass().isArray()) return value.toString();
        StringBuilder all = new StringBuilder().append(Array.getLength(value));
        for (int index = 0; index < Array.getLength(value); index++) {
            all.append(index == 0 || value instanceof String[] ? '\n' : ' ');
            all.append(text(Array.get(value, index)));
        }
        return all.toString();
    }

    private static Object call(Object[] arguments) throws Throwable {
        throw new UnsupportedOperationException("replaced by the call");
    }

    public static void main(String[] unused) throws Throwable {
        input = new String(System.in.readAllBytes(), StandardCharsets.UTF_8).concat("\n");
        Class<?>[] types = {/*TYPES*/};
        Object[] arguments = new Object[types.length];
        for (int index = 0; index < types.length; index++) arguments[index] = read(types[index]);
        // TopCoder ignores what a method prints, so that goes to standard error.
        PrintStream answer = System.out;
        System.setOut(System.err);
        answer.write(text(call(arguments)).concat("\n").getBytes(StandardCharsets.UTF_8));
        answer.flush();
    }
}
