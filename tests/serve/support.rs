use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use serde_json::Value;

pub const TILE: &[u8] = include_bytes!("../../tiles-cache/sample/10/272/401.png");
pub const PROGRAM: &str = env!("CARGO_BIN_EXE_shadecast");

pub struct Server {
    process: Child,
    pub address: String,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Server {
    pub fn start(mut program: Command, source: &str, cache: &Path) -> Self {
        program.args(["serve", "--offline", "--port", "0", "--dem", source, "--cache-dir"]).arg(cache);
        let mut process = program.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        Self { process, address: line.rsplit("http://").next().unwrap().trim_end_matches(['/', '\n']).into() }
    }

    pub fn of(source: &str, cache: &Path) -> Self {
        Self::start(Command::new(PROGRAM), source, cache)
    }

    /// Waits until it has ended by itself.
    #[cfg(unix)]
    pub fn wait(&mut self) -> std::process::ExitStatus {
        self.process.wait().unwrap()
    }

    /// Sends the path exactly as written, which an HTTP library would tidy first.
    pub fn ask(&self, path: &str, headers: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(format!("GET {path} HTTP/1.0\r\n{headers}\r\n").as_bytes()).unwrap();
        stream
    }

    pub fn get(&self, path: &str) -> Reply {
        Reply::read(self.ask(path, ""))
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path).body).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

impl Reply {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let end = bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap();
        let head = String::from_utf8_lossy(&bytes[..end]).into_owned();
        Self { status: head[9..12].parse().unwrap(), head, body: bytes.split_off(end + 4) }
    }
}

/// A tile server whose `answer` gives the status line, with any headers, and the body for a path.
pub struct Upstream {
    pub template: String,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Upstream {
    pub fn new(answer: impl Fn(&str) -> (String, Vec<u8>) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let template = format!("http://{}/{{z}}/{{x}}/{{y}}.png?key=secret", listener.local_addr().unwrap());
        let (asked, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let log = asked.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (log, answer) = (log.clone(), answer.clone());
                thread::spawn(move || {
                    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                    let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                    let Some(path) = request.first().and_then(|line| line.split([' ', '?']).nth(1)) else { return };
                    log.lock().unwrap().push(path.to_owned());
                    let (status, body) = answer(path);
                    let head =
                        format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
                    stream.write_all(&[head.as_bytes(), &body].concat()).ok();
                });
            }
        });
        Self { template, asked }
    }

    pub fn healthy() -> Self {
        Self::new(|_| {
            thread::sleep(Duration::from_millis(30));
            ok(TILE)
        })
    }

    pub fn count(&self, prefix: &str) -> usize {
        self.asked.lock().unwrap().iter().filter(|path| path.starts_with(prefix)).count()
    }
}

pub fn kept_tiles(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let files = paths.flat_map(|path| if path.is_dir() { kept_tiles(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "tile")).collect()
}

pub fn ok(body: impl AsRef<[u8]>) -> (String, Vec<u8>) {
    answer("200 OK", body)
}

pub fn answer(status: &str, body: impl AsRef<[u8]>) -> (String, Vec<u8>) {
    (status.into(), body.as_ref().into())
}

/// A PNG whose pixels have the colour that `colour` gives their column.
pub fn png(size: u32, colour: impl Fn(u32) -> [u8; 3]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_fn(size, size, |x, _| colour(x).into())
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}
