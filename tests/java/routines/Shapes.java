package routines;

import java.util.*;

public class Shapes {
    private static int made;
    private static final Size USUAL = Size.MEDIUM;
    private final List<Point> points = new ArrayList<>();
    private String name;
    public int lambda = 4;

    public Shapes() { this("shape " + made); }

    public Shapes(String name) {
        this.name = name;
        made++;
    }

    public enum Size {
        SMALL("S", 1), MEDIUM("M", 5), LARGE("L", LIMIT);

        private final String name;
        private final int most;

        Size(String name, int most) { this.name = name; this.most = most; }

        public String code() { return name; }

        public static Size of(int count) {
            for (Size size : values()) if (count <= size.most) return size;
            return null;
        }
    }

    public enum Side { LEFT, RIGHT }

    public static class Point {
        public int x, y;
        public double weight = 1;

        public Point(int x, int y) { this.x = x; this.y = y; }

        @Override public String toString() { return "(" + x + ", " + y + ")"; }
    }

    static final int LIMIT = 9;

    public Shapes add(int x, int y) {
        points.add(new Point(x, y));
        return this;
    }

    public String name() { return name; }
    public Size size() { return Size.of(points.size()); }
    public List<Point> points() { return points; }
    public static Size usual() { return USUAL; }

    public String describe() {
        switch (size()) {
        case SMALL:
            return name() + " is a dot";
        default:
            return name + " has " + points;
        }
    }
}
