//! What a server's answer means.

use std::time::Duration;

use reqwest::{Response, header::RETRY_AFTER};

use super::client;
use crate::terrain::{Failure, Fault, packed::MAX_SIZE};

/// A server that asks for a longer pause has run out of quota, and the user should hear of that.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Whether and when asking again may help.
#[derive(Clone, Copy)]
pub enum Again {
    Never,
    Soon,
    /// The server has named this pause, which holds for all requests.
    After(Duration),
}

/// A stall is not tried again: that would only triple the wait.
pub fn timed_out(timeout: Duration) -> (Failure, Again) {
    (Failure::new(Fault::Timeout, format!("the server timed out after {} s", timeout.as_secs_f32())), Again::Never)
}

/// The body, or `None` if the server has no such thing.
pub async fn read(response: Response, ranged: bool, timeout: Duration) -> Result<Option<Vec<u8>>, (Failure, Again)> {
    let status = response.status();
    let header = |name: &str| response.headers().get(name).and_then(|value| value.to_str().ok());
    let passed_on = header(Fault::HEADER).and_then(Fault::from_code);
    let pause = header(RETRY_AFTER.as_str()).and_then(|text| {
        let seconds = text.trim().parse().ok().map(Duration::from_secs);
        seconds.or_else(|| client::time_until(text))
    });
    let answered = |fault, advice: &str| Failure::new(fault, format!("the server answered HTTP {status}{advice}"));
    let body = async |response: Response| {
        if response.content_length().is_some_and(|length| length > MAX_SIZE) {
            return Err(("its answer has more than 32 MB".into(), Again::Never));
        }
        response.bytes().await.map(Vec::from).map_err(|error| match error.is_timeout() {
            true => timed_out(timeout),
            false => (Failure::new(Fault::Unreachable, "the server broke off its answer"), Again::Soon),
        })
    };
    match (status.as_u16(), passed_on, pause) {
        (204 | 404, ..) => Ok(None),
        (416, ..) if ranged => Ok(Some(Vec::new())),
        (200, ..) if ranged => {
            Err(("the server ignores range requests; download the file instead".into(), Again::Never))
        }
        (200..300, ..) => body(response).await.map(Some),
        // `shadecast serve` has made its own attempts.
        (502, Some(fault), _) => {
            Err((Failure::new(fault, String::from_utf8_lossy(&body(response).await?)), Again::Never))
        }
        (code @ 401..=403, ..) => match body(response).await {
            Ok(text) if code == 403 && is_missing_key(&String::from_utf8_lossy(&text)) => Ok(None),
            _ => Err((answered(Fault::Refused, "; check the key and its quota"), Again::Never)),
        },
        (429 | 503, _, Some(pause)) if pause > LONGEST_PAUSE => {
            Err((answered(Fault::Busy, &format!(", and asks to wait {} s", pause.as_secs())), Again::Never))
        }
        // The header counts whole seconds, so 0 may mean up to one.
        (429 | 503, _, Some(pause)) => {
            Err((answered(Fault::Busy, ""), Again::After(pause.max(Duration::from_secs(1)))))
        }
        (429, ..) => Err((answered(Fault::Busy, ""), Again::Soon)),
        (408 | 500.., ..) => Err((answered(Fault::Server, ""), Again::Soon)),
        _ => Err((answered(Fault::Server, ""), Again::Never)),
    }
}

/// Whether the body of a 403 is what S3 sends for a key that does not exist, to those who may not list the bucket.
/// An expired signature has the same code and another message.
fn is_missing_key(body: &str) -> bool {
    let has = |part| body.contains(part);
    has("<Code>NoSuchKey</Code>")
        || has("<Code>AccessDenied</Code>")
            && (has("<Message>Access Denied</Message>") || has("s3:ListBucket") || !has("<Message>"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_s3s_own_words_make_a_403_a_missing_tile() {
        let s3 = |code, message| format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>");
        assert!(is_missing_key(&s3("AccessDenied", "Access Denied")));
        let refusals = [s3("AccessDenied", "Request has expired"), s3("InvalidAccessKeyId", "Access Denied")];
        assert!(!refusals.iter().any(|body| is_missing_key(body)));
        assert!(!is_missing_key(r#"{"message":"Access Denied"}"#) && !is_missing_key(""));
    }
}
