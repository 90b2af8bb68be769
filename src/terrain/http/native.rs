//! Requests from a native process: where they may go, and why a connection failed.

use std::{collections::HashMap, error::Error, net::IpAddr, sync::Mutex, time::Duration};

use reqwest::{
    Response, Url,
    header::{ETAG, LAST_MODIFIED, LOCATION, RANGE},
    redirect::Policy,
};

use super::answer::{Again, timed_out};
use crate::{
    platform::offload,
    terrain::{Failure, Fault, OpenOptions},
};

const MAX_REDIRECTS: usize = 10;

pub struct Client {
    client: reqwest::Client,
    offline: bool,
    /// Why HTTPS cannot work on this machine. Plain HTTP and the cache still do.
    without_certificates: Option<String>,
    /// What servers call the state of each file whose beginning has been asked for.
    versions: Mutex<HashMap<String, String>>,
}

impl Client {
    pub fn new(options: &OpenOptions) -> Result<Self, Failure> {
        let builder = || {
            let builder = reqwest::Client::builder().user_agent(concat!("shadecast/", env!("CARGO_PKG_VERSION")));
            if options.offline { builder.no_proxy() } else { builder }.redirect(Policy::none())
        };
        let (client, without_certificates) = match builder().build() {
            Ok(client) => (client, None),
            Err(error) => {
                (builder().tls_certs_only([]).build().map_err(|error| root_cause(&error))?, Some(root_cause(&error)))
            }
        };
        Ok(Self { client, offline: options.offline, without_certificates, versions: Mutex::default() })
    }

    /// The ETag or the date that came with the last answer for a file's beginning.
    #[cfg_attr(not(feature = "files"), expect(dead_code))]
    pub fn version_of(&self, url: &Url) -> Option<String> {
        self.versions.lock().ok()?.get(url.as_str()).cloned()
    }

    fn note_version(&self, url: &Url, response: &Response) -> Option<String> {
        let version = [ETAG, LAST_MODIFIED].iter().find_map(|name| response.headers().get(name)?.to_str().ok())?;
        self.versions.lock().ok()?.insert(url.to_string(), version.into())
    }

    /// The answer at the end of any redirects.
    pub async fn send(&self, url: &Url, range: Option<&str>, timeout: Duration) -> Result<Response, (Failure, Again)> {
        let (asked, mut url) = (url, url.clone());
        for _ in 0..=MAX_REDIRECTS {
            self.permit(&url).map_err(|failure| (failure, Again::Never))?;
            let request = self.client.get(url.clone()).timeout(timeout);
            let request = range.into_iter().fold(request, |request, range| request.header(RANGE, range));
            let response = request.send().await.map_err(|error| unreachable(&error, timeout))?;
            let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
            let Some(next) = location.and_then(|location| url.join(location.to_str().ok()?).ok()) else {
                if range.is_some_and(|range| range.starts_with("bytes=0-")) {
                    self.note_version(asked, &response);
                }
                return Ok(response);
            };
            if !self.offline
                && next.host() != url.host()
                && leads_inward(&addresses(&url).await, &addresses(&next).await)
            {
                let reason = "the server redirects from a public address to a private one, which is not followed";
                return Err((Failure::new(Fault::Server, reason), Again::Never));
            }
            url = next;
        }
        Err((Failure::new(Fault::Server, "the server redirects without end"), Again::Never))
    }

    fn permit(&self, url: &Url) -> Result<(), Failure> {
        if self.offline && !is_loopback(url) {
            return Err(Failure::new(Fault::Offline, "it is not cached, and cannot be fetched offline"));
        }
        match self.without_certificates.as_ref().filter(|_| url.scheme() == "https") {
            None => Ok(()),
            Some(cause) => Err(Failure::new(
                Fault::Unreachable,
                format!("HTTPS needs root certificates ({cause}); install ca-certificates, or set SSL_CERT_FILE"),
            )),
        }
    }
}

/// The time from now until an HTTP date.
pub fn time_until(date: &str) -> Option<Duration> {
    let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
    Some(jiff::Timestamp::now().duration_until(then).try_into().unwrap_or_default())
}

fn unreachable(error: &reqwest::Error, timeout: Duration) -> (Failure, Again) {
    if error.is_timeout() {
        return timed_out(timeout);
    }
    let reason = format!("the server could not be reached: {}", root_cause(error));
    (Failure::new(Fault::Unreachable, reason), Again::Soon)
}

/// The innermost error is the one that says what happened, such as an expired certificate, and it holds no URL.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().map(ToString::to_string).unwrap_or_default()
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// There are none for a name that only a proxy can look up.
async fn addresses(url: &Url) -> Vec<IpAddr> {
    let url = url.clone();
    offload(move || url.socket_addrs(|| None)).await.into_iter().flatten().map(|socket| socket.ip()).collect()
}

/// Whether a redirect may lead from the internet into this machine or its local network.
fn leads_inward(from: &[IpAddr], to: &[IpAddr]) -> bool {
    let from_inside = !from.is_empty() && from.iter().all(is_private);
    !from_inside && to.iter().any(is_private)
}

fn is_private(address: &IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(ip) => {
            // "This network" (RFC 1122), and the carriers' shared space (RFC 6598).
            let reserved = matches!(ip.octets(), [0, ..] | [100, 64..128, ..]);
            reserved || ip.is_private() || ip.is_loopback() || ip.is_link_local()
        }
        IpAddr::V6(ip) => ip.is_loopback() || ip.is_unspecified() || ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_may_go_anywhere_but_from_public_to_private() {
        let list = |text: &str| text.split_whitespace().map(|ip| ip.parse().unwrap()).collect::<Vec<IpAddr>>();
        let inward = |from, to| leads_inward(&list(from), &list(to));
        for private in
            ["127.0.0.1", "10.1.2.3", "169.254.0.9", "100.64.0.1", "0.0.0.0", "::1", "fd00::1", "::ffff:a00:1"]
        {
            assert!(inward("203.0.113.1", private) && inward("", private), "{private}");
            assert!(!inward("192.168.0.2", private) && !inward(private, "203.0.113.1"), "{private}");
        }
        assert!(inward("203.0.113.1 10.0.0.1", "203.0.113.2 10.0.0.2") && !inward("203.0.113.1", "2001:db8::1"));
    }

    #[test]
    fn a_date_in_the_past_is_no_wait() {
        assert_eq!(time_until("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert!(time_until("Fri, 01 Jan 2100 00:00:00 GMT").unwrap() > Duration::from_secs(86_400));
    }
}
