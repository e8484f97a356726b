-- Readings have no key of their own, so nothing but the offsets below keeps a repeat out.
CREATE TABLE readings (
  sensor text NOT NULL,
  celsius double precision NOT NULL
);

CREATE TABLE kafka_offsets (
  topic text,
  partition integer,
  next_offset bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (topic, partition)
);
