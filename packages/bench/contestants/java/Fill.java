import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Fills a topic as topics.ts describes it, and prints the checksums of each block of records. */
public final class Fill {
  private static final int KEYS = 100_000;
  private static final String[] CURRENCIES = {"EUR", "USD", "GBP"}, STATUSES = {"created", "paid", "shipped"};
  private static final String[] WORDS = {"leave", "at", "the", "door", "gift", "wrap", "ring", "twice", "fragile", "please"};
  private static final String[] NON_ASCII = {"玄関", "置き配", "дверь", "δώρο", "grüße", "café", "선물", "📦", "هدية", "año"};
  private static final Random random = new Random(1);

  public static void main(String[] args) throws Exception {
    var mapper = new ObjectMapper();
    JsonNode job = mapper.readTree(args[0]);
    String topic = job.get("topic").asString(), values = job.get("values").asString();
    int filled = job.get("filled").asInt(), headers = job.get("headers").asInt(), blockSize = job.get("blockSize").asInt();
    boolean hotKey = job.get("hotKey").asBoolean();
    Map<String, Object> config = Map.of(
        "bootstrap.servers", job.get("broker").asString(),
        "compression.type", job.get("codec").asString(),
        "batch.size", job.get("batchBytes").asInt(),
        "linger.ms", 2000,
        "delivery.timeout.ms", 900_000,
        "buffer.memory", job.get("batchBytes").asInt() == 0 ? 1 << 20 : 1 << 28);
    List<Map<String, Long>> blocks = new ArrayList<>();
    List<String> sample = new ArrayList<>();
    try (var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
      for (int id = 0, block = job.get("blocks").asInt(); block > 0; block--) {
        long bytes = 0, amounts = 0;
        for (int left = blockSize; left > 0; left--, id++) {
          int partition = id % filled, amount = 100 + random.nextInt(99_900);
          int key = hotKey && random.nextBoolean() ? partition : random.nextInt(KEYS / filled) * filled + partition;
          if (values.equals("tiny")) amount += 100_000_000;
          String text = values.equals("tiny") ? "{\"amount\":" + amount + "}" : order(id, key, amount, values);
          var record = new ProducerRecord<>(topic, partition, ("customer-" + key).getBytes(UTF_8), text.getBytes(UTF_8));
          for (int n = 0; n < headers; n++) record.headers().add("header-" + n, Long.toHexString(random.nextLong()).getBytes(UTF_8));
          producer.send(record);
          bytes += record.value().length;
          amounts += amount;
          if (block == 1) sample.add(text);
        }
        blocks.add(Map.of("bytes", bytes, "amounts", amounts));
      }
    }
    Files.write(Path.of(job.get("sampleFile").asString()), sample);
    System.out.println(mapper.writeValueAsString(blocks));
  }

  private static String order(int id, int key, int amount, String values) {
    String[] words = values.equals("non-ascii") ? NON_ASCII : WORDS;
    var text = new StringBuilder("{\"id\":" + id + ",\"customer\":\"customer-" + key + "\",\"sku\":\"SKU-" + random.nextInt(50_000)
        + "\",\"quantity\":" + (1 + random.nextInt(9)) + ",\"amount\":" + amount + ",\"currency\":\"" + pick(CURRENCIES)
        + "\",\"status\":\"" + pick(STATUSES) + "\",\"createdAt\":" + (1_700_000_000_000L + id * 7L)
        + ",\"note\":\"" + pick(words) + " " + pick(words) + " " + pick(words) + " " + pick(words) + "\"");
    if (values.equals("large")) {
      text.append(",\"history\":[").append(order(id, key, 1, "orders"));
      while (text.length() < 100_000) text.append(',').append(order(id, key, random.nextInt(99_900), "orders"));
      text.append(']');
    }
    return text.append('}').toString();
  }

  private static String pick(String[] choices) {
    return choices[random.nextInt(choices.length)];
  }
}
