//! Hands a page to the user's browser, once and from memory, so that no copy of the plan lies on disk.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

/// A browser may open a connection that it never uses.
const PATIENCE: Duration = Duration::from_secs(2);
const LONGEST_REQUEST: u64 = 64 * 1024;

/// Returns when the page has been fetched. Other users of the machine cannot guess its address.
pub fn show(page: &str, tell: impl Fn(&str)) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let random = || getrandom::u64().map_err(|error| io::Error::other(error.to_string()));
    let path = format!("/{:016x}{:016x}", random()?, random()?);
    let url = format!("http://{}{path}", listener.local_addr()?);
    let _ = open::that_detached(&url);
    tell(&format!("If no browser opens, go to {url} on this machine. That address works once."));
    loop {
        let (mut stream, _) = listener.accept()?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let lines = BufReader::new((&stream).take(LONGEST_REQUEST)).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        if head.first().is_some_and(|line| line.starts_with(&format!("GET {path} "))) {
            let headers = "Content-Type: text/html; charset=utf-8\r\nCache-Control: no-store\r\nConnection: close";
            return stream.write_all(
                format!("HTTP/1.1 200 OK\r\n{headers}\r\nContent-Length: {}\r\n\r\n{page}", page.len()).as_bytes(),
            );
        }
        let _ = stream.write_all(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
    }
}
