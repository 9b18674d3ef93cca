use domain::words;

words! {
    /// A `pull` destination has no URL: its app asks for events.
    #[derive(Default)]
    pub enum DestinationKind {
        #[default]
        Http = "http",
        Pull = "pull",
        Sqs = "sqs",
        S3 = "s3",
        PubSub = "pubsub",
        Amqp = "amqp",
        Redis = "redis",
    }
}

impl DestinationKind {
    /// A durable queue confirms messages as it syncs them to disk, so it is only fast if many wait for each sync.
    pub(super) fn default_concurrency(self) -> usize {
        if self == Self::Amqp { 256 } else { 32 }
    }
}
