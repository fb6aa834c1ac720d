package routines;

import java.text.*;
import java.util.*;

public class Stock {
    public static int count;
    static int day = 24 * 60 * 60 * 1000;
    public static final List<String> NOTES = new ArrayList<>();

    public static int next() { return ++count; }
    public static String note(String text) { NOTES.add(text); return text; }
    public static long millis(int weeks) { return weeks * 7 * day; }
    public static String kind(Collection<String> items) { return "collection"; }
    public static String kind(List<String> items) { return "list"; }

    public static boolean isDate(String text) {
        SimpleDateFormat format = new SimpleDateFormat("dd/MM/yyyy");
        format.setLenient(false);
        try { format.parse(text); return true; } catch (ParseException e) { return false; }
    }

    public static class Item {
        public String name;
        public int left, before;
        public final List<String> parts = new ArrayList<>();

        public Item(String name, int left) { this.name = name; this.before = this.left; this.left = left; }

        public int take() { left--; return left; }
        public void forget() { name = null; }
        public void grow() { parts.add("x"); }

        public String drop() {
            if (this.name != null) { this.name = null; return this.name + "!"; }
            return "";
        }

        @Override public String toString() { return name + ":" + left; }
    }
}
