// Spends its time in hotLeaf, for as many rounds as it is given, or with 0 until its input ends.
public class Hot {
    static volatile long result;

    static long hotLeaf(int rounds) {
        long sum = 0;
        for (int i = 0; i < rounds; i++)
            sum = sum * 31 + (sum >> 7) + i;
        return sum;
    }

    public static void main(String[] arguments) throws java.io.IOException {
        int rounds = Integer.parseInt(arguments[0]);
        for (int i = 0; rounds == 0 ? System.in.available() == 0 : i < rounds; i++) {
            result = hotLeaf(1000000);
            if (i == 50)
                System.out.println("warm");
        }
    }
}
