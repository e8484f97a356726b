import io.confluent.parallelconsumer.ParallelConsumerOptions;
import io.confluent.parallelconsumer.ParallelConsumerOptions.ProcessingOrder;
import io.confluent.parallelconsumer.ParallelStreamProcessor;
import java.util.List;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** Confluent's Parallel Consumer, in key order. */
public final class ParallelConsumerPeer {
  public static void main(String[] args) throws Exception {
    var config = Work.consumerConfig();
    config.put("enable.auto.commit", false);
    var options = ParallelConsumerOptions.<byte[], byte[]>builder()
        .consumer(new KafkaConsumer<>(config))
        .ordering(ProcessingOrder.KEY)
        .maxConcurrency(Work.JOB.path("inFlight").asInt(ParallelConsumerOptions.DEFAULT_MAX_CONCURRENCY))
        .messageBufferSize(20_000)
        .build();
    var processor = ParallelStreamProcessor.createEosStreamProcessor(options);
    processor.subscribe(List.of(Work.TOPIC));
    processor.poll(context -> {
      Work.begin();
      Work.add(Work.handle(context.value()), 1);
    });
    Work.watch();
  }
}
