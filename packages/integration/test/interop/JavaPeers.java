import java.io.*;
import java.nio.file.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

/**
 * Runs any number of Kafka's own consumers and producers in one JVM. Reads lines of the form
 * "id command topic name=value…" and prints lines of the form "id event detail".
 */
public class JavaPeers {
  static final Set<String> stopped = ConcurrentHashMap.newKeySet();

  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in));
    System.out.println("- ready");
    for (String line; (line = input.readLine()) != null; ) {
      var words = line.split(" ");
      new Thread(() -> obey(args[0], words)).start();
    }
    System.exit(0);
  }

  static void obey(String brokers, String[] words) {
    var id = words[0];
    try {
      var properties = new Properties();
      properties.put("bootstrap.servers", brokers);
      for (int i = 3; i < words.length; i++) properties.put(words[i].split("=")[0], words[i].split("=")[1]);
      switch (words[1]) {
        case "consume" -> consume(id, words[2], properties);
        case "produce" -> produce(id, words[2], properties);
        default -> stopped.add(id);
      }
    } catch (Exception error) {
      System.out.println(id + " failed " + error);
    }
  }

  static void consume(String id, String topic, Properties properties) {
    try (var consumer = new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(topic), new ConsumerRebalanceListener() {
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
          for (var one : partitions) System.out.println(id + " assigned " + one.partition());
        }

        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
          for (var one : partitions) System.out.println(id + " revoked " + one.partition());
        }
      });
      while (!stopped.contains(id)) {
        for (var record : consumer.poll(Duration.ofMillis(200))) System.out.println(id + " record " + record.value());
      }
    }
    System.out.println(id + " done");
  }

  /** Sends each line of the file that the property "file" names: a key, a value and a header's value, in Base64. */
  static void produce(String id, String topic, Properties properties) throws Exception {
    var lines = Files.readAllLines(Path.of((String) properties.remove("file")));
    try (var producer = new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer())) {
      for (var line : lines) {
        var parts = Arrays.stream(line.split(" ")).map(Base64.getDecoder()::decode).toList();
        var record = new ProducerRecord<>(topic, 0, parts.get(0), parts.get(1));
        record.headers().add("origin", parts.get(2));
        producer.send(record);
      }
    }
    System.out.println(id + " done");
  }
}
