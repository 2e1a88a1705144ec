//! The real server, in a process of its own.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, ExitStatus, Stdio},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use tempfile::NamedTempFile;
use tonic::transport::{Channel, Endpoint};

use super::{Client, raw::Connection};

/// Killed on drop.
pub struct Server {
    process: Arc<Mutex<Child>>,
    logs: NamedTempFile,
    pub address: String,
    pub admin: Option<String>,
    /// What it printed on starting.
    pub greeting: String,
}

/// The program, unaffected by the variables of whoever runs the tests.
pub fn treegame() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_treegame"));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("TREEGAME_")) {
        command.env_remove(name);
    }
    command.env_remove("RUST_LOG");
    command
}

impl Server {
    /// Runs `treegame serve` on a free port, with flags separated by spaces.
    pub fn start(flags: &str) -> Self {
        Self::spawn(
            treegame().args(["serve", "--listen", "127.0.0.1:0"]).args(flags.split_whitespace()),
        )
    }

    /// Runs a command that greets as the server does.
    pub fn spawn(command: &mut Command) -> Self {
        let server = Self::launch(command);
        assert!(!server.address.is_empty(), "the server did not start: {}", server.logs());
        server
    }

    /// Like `spawn`, but a server that does not start just has no address.
    pub fn launch(command: &mut Command) -> Self {
        let logs = NamedTempFile::new().unwrap();
        command.stdout(Stdio::piped()).stderr(logs.reopen().unwrap());
        let mut process = command.spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let mut greeting = String::new();
        while !greeting.contains("try:") && output.read_line(&mut greeting).unwrap() > 0 {}
        let after = |words| Some(greeting.split_once(words)?.1.lines().next()?.to_owned());
        let (address, admin) = (after("listening on "), after("metrics are on "));
        let process = Arc::new(Mutex::new(process));
        Self { process, logs, address: address.unwrap_or_default(), admin, greeting }
    }

    /// Ends a test that hangs, by ending the server that it waits for.
    pub fn killed_after(self, time: Duration) -> Self {
        let process = Arc::downgrade(&self.process);
        std::thread::spawn(move || {
            std::thread::sleep(time);
            if let Some(process) = process.upgrade() {
                eprintln!("the test has run out of time, so its server is killed");
                _ = process.lock().unwrap().kill();
            }
        });
        self
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// A connection of its own.
    pub async fn channel(&self) -> Channel {
        Endpoint::from_shared(self.url()).unwrap().connect().await.unwrap()
    }

    pub async fn client(&self) -> Client {
        Client::new(self.channel().await).max_decoding_message_size(usize::MAX)
    }

    /// A connection of its own, to send any bytes on.
    pub async fn raw(&self) -> Connection {
        Connection::open(&self.address).await
    }

    /// The whole lines so far, of a server with `--log-format json`.
    pub fn log_events(&self) -> Vec<serde_json::Value> {
        let logs = self.logs();
        let lines = logs.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        lines.map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn logs(&self) -> String {
        std::fs::read_to_string(self.logs.path()).unwrap()
    }

    pub fn id(&self) -> u32 {
        self.process.lock().unwrap().id()
    }

    /// Sends a signal, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let line = format!("kill -{name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    pub async fn exit(&mut self) -> ExitStatus {
        let status = || self.process.lock().unwrap().try_wait().unwrap();
        until("the server exits", || status().is_some()).await;
        status().unwrap()
    }

    /// Bytes resident now (`VmRSS`) or at the peak (`VmHWM`). Linux only.
    pub fn memory(&self, measure: &str) -> usize {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(measure)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() << 10
    }

    pub fn cpu_seconds(&self) -> f64 {
        self.sum_of("process_cpu_seconds_total").unwrap()
    }

    /// The sum of the series that start with `treegame_` and then `series`. There must be one.
    pub fn metric(&self, series: &str) -> f64 {
        self.metric_so_far(series).unwrap_or_else(|| panic!("there is no series {series}"))
    }

    /// Like `metric`, for a series that appears only once it has counted something.
    pub fn metric_so_far(&self, series: &str) -> Option<f64> {
        self.sum_of(&format!("treegame_{series}"))
    }

    fn sum_of(&self, series: &str) -> Option<f64> {
        let (_, text) =
            http(self.admin.as_ref().unwrap_or(&self.address), "GET /metrics", &[], b"");
        let lines = text.lines().filter(|line| line.starts_with(series));
        let values = lines.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap());
        values.reduce(|sum, value| sum + value)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let mut process = self.process.lock().unwrap();
        _ = process.kill();
        _ = process.wait();
    }
}

/// Waits for a condition. The limit is there to end a hang, not to time anything.
pub async fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// A Connect call in JSON. Returns the status and the response's body.
pub fn post(address: &str, method: &str, json: &str) -> (u16, String) {
    let line = format!("POST /treegame.v1.TreeGameService/{method}");
    let (status, text) = http(address, &line, &["content-type: application/json"], json.as_bytes());
    (status, text.split_once("\r\n\r\n").unwrap().1.into())
}

/// One HTTP/1.1 request, such as `GET /metrics`. Returns the status and the whole response.
pub fn http(address: &str, line: &str, headers: &[&str], body: &[u8]) -> (u16, String) {
    let mut head = format!("{line} HTTP/1.1\r\nconnection: close\r\nhost: {address}\r\n");
    head += &format!("content-length: {}\r\n", body.len());
    for header in headers.iter().chain(&[""]) {
        head += &format!("{header}\r\n");
    }
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let mut response = Vec::new();
    stream.read_to_end(&mut response).unwrap();
    let response = String::from_utf8_lossy(&response).into_owned();
    (response[9..12].parse().unwrap(), response)
}
