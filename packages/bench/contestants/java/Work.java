import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;

/** The Java peers' side of job.ts, work.ts and tally.ts. */
final class Work {
  /** Jackson binds to a class faster than it builds a tree. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public static final class Order {
    public long id, createdAt;
    public int quantity, amount;
    public String customer, sku, currency, status, note;
    public Boolean processed;
  }

  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final ObjectReader READER = MAPPER.readerFor(Order.class).without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final ObjectWriter WRITER = MAPPER.writerFor(Order.class);
  static final JsonNode JOB = MAPPER.readTree(System.getenv("BENCH_JOB"));
  static final String WORKLOAD = JOB.get("workload").asString();
  static final String TOPIC = JOB.get("topic").asString();
  static final String BROKER = JOB.get("brokers").get(0).asString();
  private static final boolean COUNT = WORKLOAD.equals("count"), CPU = WORKLOAD.equals("cpu"), WAIT = WORKLOAD.equals("wait");

  private static final LongAdder count = new LongAdder(), checksum = new LongAdder();
  private static volatile long firstAt;

  static Map<String, Object> consumerConfig() {
    return new HashMap<>(Map.of(
        "bootstrap.servers", BROKER,
        "group.id", JOB.get("groupId").asString(),
        "key.deserializer", ByteArrayDeserializer.class,
        "value.deserializer", ByteArrayDeserializer.class,
        "max.poll.records", 2000,
        "receive.buffer.bytes", -1));
  }

  static Order parse(byte[] value) {
    return READER.readValue(value);
  }

  static byte[] enrich(Order order) {
    order.processed = true;
    return WRITER.writeValueAsBytes(order);
  }

  /** Handles one value, in every workload but pipe, and returns its part of the checksum. */
  static int handle(byte[] value) {
    if (COUNT) return value.length;
    int amount = parse(value).amount;
    if (WAIT) sleep(10);
    return CPU ? crunch(amount) : amount;
  }

  private static int crunch(int amount) {
    int x = amount | 1;
    for (int round = 0; round < 35_000; round++) {
      x ^= x << 13;
      x ^= x >>> 17;
      x ^= x << 5;
    }
    return x == 0 ? 0 : amount;
  }

  static void begin() {
    if (firstAt == 0) firstAt = System.nanoTime();
  }

  static void add(long sum, int records) {
    checksum.add(sum);
    count.add(records);
  }

  /** Prints the outcome when the work is done or time is up, and exits when stdin closes. */
  static void watch() throws IOException {
    var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    while (firstAt == 0) sleep(5);
    long cpu = system.getProcessCpuTime(), deadline = firstAt + (long) (JOB.get("seconds").asDouble() * 1e9);
    while (count.sum() < JOB.get("records").asLong() && System.nanoTime() < deadline) sleep(untilNextLook(deadline));
    System.out.printf(Locale.ROOT, "{\"count\":%d,\"checksum\":%d,\"firstAt\":%f,\"lastAt\":%f,\"cpuMs\":%f}%n",
        count.sum(), checksum.sum(), firstAt / 1e6, System.nanoTime() / 1e6, (system.getProcessCpuTime() - cpu) / 1e6);
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }

  /** As in tally.ts: seldom, until the end is near. */
  private static long untilNextLook(long deadline) {
    double elapsed = System.nanoTime() - firstAt, done = Math.max(count.sum(), 1);
    double left = elapsed * (JOB.get("records").asLong() - done) / done;
    double nanos = Math.min(Math.min(left / 4, elapsed), deadline - System.nanoTime());
    return (long) Math.max(Math.min(nanos / 1e6, 250), 1);
  }

  private static void sleep(long ms) {
    try {
      Thread.sleep(ms);
    } catch (InterruptedException error) {
      throw new IllegalStateException(error);
    }
  }
}
