import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One consumer for each core, each with its own partitions and, for pipe, its own producer. */
public final class JavaClient {
  public static void main(String[] args) throws Exception {
    int partitions = Work.JOB.get("partitions").size();
    int threads = Math.min(partitions, Runtime.getRuntime().availableProcessors());
    IntStream.range(0, threads).forEach(thread -> {
      var owned = IntStream.range(0, partitions).filter(p -> p % threads == thread).mapToObj(p -> new TopicPartition(Work.TOPIC, p));
      new Thread(() -> consume(owned.toList())).start();
    });
    Work.watch();
  }

  private static void consume(List<TopicPartition> partitions) {
    var consumer = new KafkaConsumer<byte[], byte[]>(Work.consumerConfig());
    consumer.assign(partitions);
    if (Work.WORKLOAD.equals("pipe")) pipe(consumer);
    while (true) {
      var records = consumer.poll(Duration.ofSeconds(1));
      if (records.isEmpty()) continue;
      Work.begin();
      long sum = 0;
      for (var record : records) sum += Work.handle(record.value());
      Work.add(sum, records.count());
    }
  }

  private static void pipe(KafkaConsumer<byte[], byte[]> consumer) {
    Map<String, Object> config = Map.of("bootstrap.servers", Work.BROKER, "batch.size", 262144, "linger.ms", 20, "send.buffer.bytes", -1);
    var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    String output = Work.JOB.get("outputTopic").asString();
    producer.partitionsFor(output);
    while (true) {
      for (var record : consumer.poll(Duration.ofSeconds(1))) {
        Work.begin();
        var order = Work.parse(record.value());
        int amount = order.amount;
        producer.send(new ProducerRecord<>(output, record.key(), Work.enrich(order)), (acknowledged, error) -> {
          if (error == null) Work.add(amount, 1);
          else error.printStackTrace();
        });
      }
    }
  }
}
