//! The server's flags.

use std::{path::PathBuf, time::Duration};

use bytesize::ByteSize;
use clap::builder::{BoolishValueParser, RangedU64ValueParser};

use crate::api::Limits;

const LEAST_BUDGET: u64 = 16 << 20;
/// For the program itself, and for what the allocator has yet to give back.
const PROGRAM_BYTES: usize = 128 << 20;
/// What HTTP/2 keeps for a connection that has had many calls at once.
const CONNECTION_BYTES: usize = 256 << 10;

/// Whom the server admits, what it allows and how it stops.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Config {
    /// Let pages from this origin call the server, such as https://example.com; * for any
    #[arg(long, env = "TREEGAME_CORS_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    pub(super) cors_origin: Vec<String>,
    /// Do not serve the playground page at /
    #[arg(long, env = "TREEGAME_NO_PLAYGROUND", value_parser = BoolishValueParser::new())]
    pub(crate) no_playground: bool,

    #[command(flatten, next_help_heading = "TLS")]
    pub(crate) tls: Option<TlsFiles>,

    /// Largest request, also after decompression
    #[arg(long, env = "TREEGAME_MAX_MESSAGE_SIZE", value_name = "SIZE", default_value = "256MiB", value_parser = size::<1024>, help_heading = "Limits")]
    pub(super) max_message_size: usize,
    /// Most nodes in a tree
    #[arg(long, env = "TREEGAME_MAX_NODES", value_name = "N", default_value = "16000000", value_parser = count(), help_heading = "Limits")]
    max_nodes: usize,
    /// Largest answer; most clients take 4MiB unless told otherwise
    #[arg(long, env = "TREEGAME_MAX_ANSWER_SIZE", value_name = "SIZE", default_value = "4MiB", value_parser = size::<1024>, help_heading = "Limits")]
    max_answer_size: usize,
    /// Most steps of search for one answer with three players or more
    #[arg(long, env = "TREEGAME_MAX_WORK", value_name = "STEPS", default_value_t = Limits::DEFAULT_MAX_WORK, help_heading = "Limits")]
    max_work: u64,
    /// Most calls at once on a connection
    #[arg(long, env = "TREEGAME_MAX_STREAMS", value_name = "N", default_value = "200", value_parser = count(), help_heading = "Limits")]
    pub(super) max_streams: usize,
    /// Most connections at once
    #[arg(long, env = "TREEGAME_MAX_CONNECTIONS", value_name = "N", default_value = "512", value_parser = count(), help_heading = "Limits")]
    pub(super) max_connections: usize,
    /// Memory for all requests in flight and all remembered trees: a size, or a share of the
    /// machine's or container's memory such as 50%
    /// [default: 2GiB, or less where the machine or container has under 4GiB]
    #[arg(long, env = "TREEGAME_MEMORY_BUDGET", value_name = "SIZE", value_parser = budget, help_heading = "Limits")]
    memory_budget: Option<Amount>,
    /// How long a request may wait for room in the memory budget, each time that it has to
    #[arg(long, env = "TREEGAME_MAX_WAIT", value_name = "TIME", default_value = "10s", value_parser = time::<0>, help_heading = "Limits")]
    pub(super) max_wait: Duration,

    /// End calls and close connections on which nothing has moved for this long
    #[arg(long, env = "TREEGAME_IDLE_TIMEOUT", value_name = "TIME", default_value = "5m", value_parser = time::<1>, help_heading = "Lifetimes")]
    pub(super) idle_timeout: Duration,
    /// Ping a silent connection after this long, and close it after as long again with no reply
    #[arg(long, env = "TREEGAME_KEEPALIVE", value_name = "TIME", default_value = "30s", value_parser = time::<1>, help_heading = "Lifetimes")]
    pub(super) keepalive: Duration,
    /// Ask clients to reconnect after this long, so that new replicas get their share
    #[arg(long, env = "TREEGAME_MAX_CONNECTION_AGE", value_name = "TIME", value_parser = time::<1>, help_heading = "Lifetimes")]
    pub(super) max_connection_age: Option<Duration>,
    /// On SIGTERM, go on serving for this long while health says NOT_SERVING
    #[arg(long, env = "TREEGAME_DRAIN_DELAY", value_name = "TIME", default_value = "0s", value_parser = time::<0>, help_heading = "Lifetimes")]
    pub(super) drain_delay: Duration,
    /// After that delay, the longest wait for accepted work before exiting
    #[arg(long, env = "TREEGAME_DRAIN_TIMEOUT", value_name = "TIME", default_value = "20s", value_parser = time::<0>, help_heading = "Lifetimes")]
    pub(super) drain_timeout: Duration,
}

#[derive(Clone, Copy, Debug)]
enum Amount {
    Bytes(usize),
    Percent(u8),
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct TlsFiles {
    /// PEM certificate chain; turns TLS on. SIGHUP reads the TLS files again
    #[arg(long, env = "TREEGAME_TLS_CERT", value_name = "FILE")]
    #[arg(required = false, requires = "tls_key")]
    pub(super) tls_cert: PathBuf,
    /// PEM private key
    #[arg(long, env = "TREEGAME_TLS_KEY", value_name = "FILE")]
    #[arg(required = false, requires = "tls_cert")]
    pub(super) tls_key: PathBuf,
    /// Admit only clients whose certificate one of these PEM authorities signed
    #[arg(long, env = "TREEGAME_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    pub(super) tls_client_ca: Option<PathBuf>,
}

impl Config {
    pub(super) fn limits(&self) -> Limits {
        let Self { max_nodes, max_answer_size, max_work, .. } = *self;
        Limits { max_nodes, max_answer_size, max_work }
    }

    /// The budget, on a machine or in a container with this much memory.
    pub(super) fn memory_budget(&self, available: usize) -> usize {
        let (percent, most) = match self.memory_budget {
            Some(Amount::Bytes(bytes)) => return bytes,
            Some(Amount::Percent(percent)) if available < usize::MAX => (percent, usize::MAX),
            _ => (50, 2 << 30),
        };
        let share = (available as u128 * u128::from(percent) / 100) as usize;
        let room = available.saturating_sub(self.memory_beside_budget());
        share.min(room).clamp(LEAST_BUDGET as usize, most)
    }

    /// The most that the process takes outside its budget.
    pub(super) fn memory_beside_budget(&self) -> usize {
        PROGRAM_BYTES + self.max_connections.saturating_mul(CONNECTION_BYTES)
    }
}

fn origin(text: &str) -> Result<String, String> {
    let origin = text.trim().trim_end_matches('/').to_ascii_lowercase();
    match origin.split_once("://") {
        Some((scheme, host)) if !host.is_empty() && !host.contains(['/', '*']) => {
            // Browsers leave a default port out.
            let host = match (scheme, host.rsplit_once(':')) {
                ("http", Some((name, "80"))) | ("https", Some((name, "443"))) => name,
                _ => host,
            };
            Ok(format!("{scheme}://{host}"))
        }
        None if origin == "*" => Ok(origin),
        _ => Err("expected a scheme and a host, such as https://example.com, or *".into()),
    }
}

fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=crate::tree::MAX_NODES as u64)
}

fn budget(text: &str) -> Result<Amount, String> {
    match text.strip_suffix('%').map(str::parse) {
        None => size::<LEAST_BUDGET>(text).map(Amount::Bytes),
        Some(Ok(percent @ 1..=100)) => Ok(Amount::Percent(percent)),
        Some(_) => Err("expected a share from 1% to 100%".into()),
    }
}

fn size<const LEAST: u64>(text: &str) -> Result<usize, String> {
    let bytes = text.parse().ok().map(|ByteSize(bytes)| bytes).filter(|&bytes| bytes >= LEAST);
    let bytes = bytes.and_then(|bytes| usize::try_from(bytes).ok());
    bytes.ok_or_else(|| format!("expected a size of {} or more, such as 512MiB", ByteSize(LEAST)))
}

fn time<const LEAST_MILLIS: u64>(text: &str) -> Result<Duration, String> {
    let allowed = Duration::from_millis(LEAST_MILLIS)..=Duration::from_secs(365 * 24 * 3600);
    let time = humantime::parse_duration(text).ok().filter(|time| allowed.contains(time));
    time.ok_or_else(|| format!("expected a time from {LEAST_MILLIS}ms to 365d, such as 30s or 5m"))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        config: Config,
    }

    #[test]
    fn a_share_of_memory_follows_the_containers_limit() {
        let config =
            |share| Flags::try_parse_from(["serve", "--memory-budget", share]).map(|it| it.config);
        let half = config("50%").unwrap();
        assert_eq!(half.memory_budget(24 << 30), 12 << 30);
        assert_eq!(half.memory_budget(usize::MAX), 2 << 30);
        assert!(half.memory_budget(1 << 30) <= 512 << 20);
        let all = config("100%").unwrap();
        assert_eq!(all.memory_budget(8 << 30) + all.memory_beside_budget(), 8 << 30);
        assert!(["0%", "101%", "%"].into_iter().all(|share| config(share).is_err()));
    }
}
