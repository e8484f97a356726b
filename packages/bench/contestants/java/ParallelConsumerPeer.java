import io.confluent.parallelconsumer.ParallelConsumerOptions;
import io.confluent.parallelconsumer.ParallelConsumerOptions.ProcessingOrder;
import io.confluent.parallelconsumer.ParallelEoSStreamProcessor;
import java.util.List;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** Confluent's Parallel Consumer, in key order. */
public final class ParallelConsumerPeer {
  private static final boolean WAITS = Work.WORKLOAD.equals("wait");

  /** Its own work fills two cores before this many are in flight, and a larger pool only slows it down. */
  private static final int MOST_THREADS = 1000;

  public static void main(String[] args) throws Exception {
    var config = Work.consumerConfig();
    config.put("enable.auto.commit", false);
    var options = ParallelConsumerOptions.<byte[], byte[]>builder()
        .consumer(new KafkaConsumer<>(config))
        .ordering(ProcessingOrder.KEY)
        .maxConcurrency(bestConcurrency())
        .messageBufferSize(WAITS ? 5000 : 20_000)
        .build();
    var processor = new ParallelEoSStreamProcessor<>(options) {
      @Override
      protected ThreadPoolExecutor setupWorkerPool(int size) {
        var pool = super.setupWorkerPool(size);
        if (WAITS) pool.setThreadFactory(Thread.ofVirtual().factory());
        return pool;
      }
    };
    processor.subscribe(List.of(Work.TOPIC));
    processor.poll(context -> {
      Work.begin();
      Work.add(Work.handle(context.value()), 1);
    });
    Work.watch();
  }

  private static int bestConcurrency() {
    if (WAITS) return Math.min(Work.JOB.get("inFlight").asInt(), MOST_THREADS);
    return Work.WORKLOAD.equals("cpu") ? ParallelConsumerOptions.DEFAULT_MAX_CONCURRENCY : Runtime.getRuntime().availableProcessors();
  }
}
