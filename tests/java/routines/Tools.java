package routines;

import java.math.BigDecimal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.*;

public class Tools {
    public static final int LIMIT = 3;
    public static final String PREFIX = "id-" + LIMIT;
    private static final Map<String, String> NAMES = new HashMap<>();
    private static int calls;
    private static String first = pad("x", LIMIT);

    static {
        NAMES.put("fr", "France");
        NAMES.put("de", "Germany");
    }

    /**
     * Pads with zeros.
     *
     * {talendTypes} String
     */
    public static String pad(String text, int width) {
        while (text.length() < width) text = "0" + text;
        return text;
    }

    public static String first() { return first; }
    public static String country(String code) { return NAMES.containsKey(code) ? NAMES.get(code) : "?"; }
    public static int count() { return ++calls; }
    public static void reset() { Tools.calls = 0; }

    public static String kind(int value) { return "int " + value; }
    public static String kind(long value) { return "long " + value; }
    public static String kind(double value) { return "double " + value; }
    public static String kind(Object value) { return "object " + value; }
    public static String kind(String value) { return "text " + value; }
    public static String kind(String... values) { return values.length + " texts"; }

    public static double half(double value) { return value / 2; }
    public static double whole(int value) { return value; }
    public static long factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }
    public static boolean isYes(String answer) { return answer.equals("yes"); }

    public static String answer(String text) {
        try {
            return isYes(text) ? "yes" : "no";
        } catch (NullPointerException e) {
            return "none";
        }
    }

    public static String size(int n) {
        switch (n) {
        case 0:
            return "none";
        case LIMIT:
            return "full";
        default:
            return "some";
        }
    }

    public static BigDecimal sum(BigDecimal... values) {
        BigDecimal sum = BigDecimal.ZERO;
        for (BigDecimal value : values) if (value != null) sum = sum.add(value);
        return sum;
    }

    public static String md5(String input) {
        try {
            StringBuilder hex = new StringBuilder();
            for (byte b : MessageDigest.getInstance("MD5").digest(input.getBytes())) hex.append(String.format("%02x", b));
            return hex.toString();
        } catch (NoSuchAlgorithmException e) {
            throw new RuntimeException(e);
        }
    }

    public static String lambda(String str) { return Labels.quoted(str); }

    public static long streamed(List<String> items) { return items.parallelStream().count(); }
    public static boolean anyStreamed(List<String> items) { return streamed(items) > 0; }
    public static void connected(java.sql.Connection connection) { }
}
