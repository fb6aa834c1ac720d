// Records what Java makes of date patterns:  java tests/dates/JavaResults.java > tests/dates/java_results.tsv
import java.io.PrintStream;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.util.Date;
import java.util.Locale;
import java.util.TimeZone;

public class JavaResults {
    static final String[] PATTERNS = {
        "yyyy-MM-dd HH:mm:ss.SSS", "d/M/y H:m:s.S", "yyyyMMddHHmmssSSS", "EEEE, MMMM d, yyyy G h:mm a",
        "EEE MMM dd HH:mm:ss zzz yyyy", "yyyy-MM-dd'T'HH:mm:ssXXX", "yyyy.DDD kk 'o''clock' Z", "YYYY-ww-u",
        "yyyy-MM W E", "yyyy LLL F EEE KK a X", "yyyyy MM dd XX '%s' 100%", "yyyy-ww", "dd-MMM-yyyy", "HH:mm",
    };
    static final String[] MOMENTS = {
        "2024-02-29 00:00:00.000", "2024-12-29 12:05:09.007", "2022-01-01 23:59:59.999", "2023-10-01 02:30:00.120",
        "1999-07-31 13:00:01.050", "2022-12-31 11:00:00.000",
    };
    static final String[] LOOSE_TEXTS = {
        "yyyy-MM-dd|2024-02-30", "yyyy-MM-dd|2024-13-00", "yyyy-MM-dd|2024-03-01 10:15", "dd-MM-yyyy|01/03/2024",
        "yyyy-MM-dd hh:mm|2024-03-01 12:30", "yyyy-MM-dd hh:mm|2024-03-01 15:30", "HH:mm:ss|25:61:61",
        "ss.SSS|10.5", "ss.SSSSSS|10.123456", "dd-mm-yyyy|03-04-2026", "YYYY-MM-dd|2024-03-15", "yyyyMMdd|2024011",
        "yyyy-MM-DD|2024-03-15", "dd/MM/yyyy| 1/ 2/2024", "dd MMM yyyy|1 MARCH 2024", "yyyy-MM-dd EEE|2024-03-01 Mon",
        "yyyy-MM-dd HH:mm z|2024-07-01 10:00 PDT", "yyyy-MM-dd HH:mm z|2024-07-01 10:00 GMT-03:30",
    };

    public static void main(String[] arguments) throws Exception {
        TimeZone.setDefault(TimeZone.getTimeZone("Europe/Bucharest"));
        Locale.setDefault(Locale.US);
        PrintStream out = new PrintStream(System.out, true, "UTF-8");
        SimpleDateFormat iso = new SimpleDateFormat(PATTERNS[0]);
        for (String pattern : PATTERNS) {
            for (String moment : MOMENTS) {
                SimpleDateFormat format = new SimpleDateFormat(pattern);
                String text = format.format(iso.parse(moment));
                out.println(String.join("\t", "exact", pattern, moment, text, iso.format(format.parse(text))));
            }
        }
        for (String line : LOOSE_TEXTS) {
            String[] parts = line.split("\\|");
            Date read = new SimpleDateFormat(parts[0]).parse(parts[1], new ParsePosition(0));
            out.println(String.join("\t", "loose", parts[0], "-", parts[1], read == null ? "-" : iso.format(read)));
        }
        for (String language : "de es fr it nl pt ro".split(" ")) {
            String pattern = "EEEE EEE d MMMM MMM yyyy G h a";
            String text = new SimpleDateFormat(pattern, new Locale(language)).format(iso.parse(MOMENTS[0]));
            out.println(String.join("\t", language, pattern, MOMENTS[0], text, MOMENTS[0]));
        }
    }
}
