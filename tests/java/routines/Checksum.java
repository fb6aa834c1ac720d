package routines;

public class Checksum {
    private final byte[] recent = new byte[4];
    private int[] state = {0x6a09e667, 0xbb67ae85};
    private int count;

    private static int mixed(int a, int b) {
        a += b;
        return ((a << 7) | (a >>> 25)) + b;
    }

    private void update(byte[] data) {
        for (byte each : data) {
            recent[count % 4] = (byte) (each * 3);
            count++;
            state[0] += mixed(state[1], each);
            state[1] = mixed(state[0], recent[0]);
        }
    }

    public static int of(String text) {
        Checksum sum = new Checksum();
        sum.update(text.getBytes());
        byte[] copy = new byte[6];
        System.arraycopy(sum.recent, 1, copy, 2, 3);
        sum.update(copy);
        return sum.state[0] + sum.state[1];
    }
}
