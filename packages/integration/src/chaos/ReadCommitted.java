import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Reads topics with read_committed up to their log ends, so it waits out open transactions. Arguments: brokers, then
 * topics. Prints each record's topic and partition, and the partition and offset of the input that it came from.
 */
public class ReadCommitted {
  public static void main(String[] args) {
    var out = new StringBuilder();
    try (var ends = open(args[0], "read_uncommitted"); var reader = open(args[0], "read_committed")) {
      var partitions = Arrays.stream(args).skip(1)
          .flatMap(topic -> reader.partitionsFor(topic).stream())
          .map(info -> new TopicPartition(info.topic(), info.partition()))
          .toList();
      var end = ends.endOffsets(partitions);
      reader.assign(partitions);
      reader.seekToBeginning(partitions);
      long deadline = System.currentTimeMillis() + 60_000;
      while (partitions.stream().anyMatch(one -> reader.position(one) < end.get(one))) {
        if (System.currentTimeMillis() > deadline) throw new IllegalStateException("A transaction stayed open");
        for (var record : reader.poll(Duration.ofMillis(200))) {
          out.append(record.topic() + " " + record.partition() + " " + origin(record) + "\n");
        }
      }
    }
    System.out.print(out);
  }

  static String origin(ConsumerRecord<String, String> record) {
    var partition = record.headers().lastHeader("kafka_dlt-original-partition");
    if (partition == null) return record.value();
    var offset = record.headers().lastHeader("kafka_dlt-original-offset");
    return ByteBuffer.wrap(partition.value()).getInt() + " " + ByteBuffer.wrap(offset.value()).getLong();
  }

  static KafkaConsumer<String, String> open(String brokers, String isolation) {
    Map<String, Object> properties = Map.of("bootstrap.servers", brokers, "isolation.level", isolation);
    return new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer());
  }
}
