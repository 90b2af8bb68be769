//! Calls that can be cancelled, and calls of JavaScript's functions.

use std::pin::pin;

use futures::future::{Either, select};
use js_sys::{Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::thrown::{Thrown, message_of};

/// The result of `work`, which is dropped, with its requests, if `stop` is rejected first.
pub async fn unless<T>(stop: Promise, work: impl Future<Output = Result<T, Thrown>>) -> Result<T, Thrown> {
    match select(JsFuture::from(stop), pin!(work)).await {
        Either::Left((Ok(reason) | Err(reason), _)) => Err(Thrown::again(reason)),
        Either::Right((result, _)) => result,
    }
}

/// Calls a listener. The work does not depend on it, so what it throws goes to the console.
pub fn tell(listener: &Function, news: impl Into<JsValue>) {
    if let Err(thrown) = listener.call1(&JsValue::UNDEFINED, &news.into()) {
        web_sys::console::error_1(&thrown);
    }
}

/// The bytes that a function has promised, or `None` if its promise gives nothing. The error is a reason in words.
pub async fn promised_bytes(returned: Result<JsValue, JsValue>) -> Result<Option<Vec<u8>>, String> {
    let promise = Promise::resolve(&returned.map_err(message_of)?);
    let value = JsFuture::from(promise).await.map_err(message_of)?;
    Ok((!value.is_undefined()).then(|| Uint8Array::new(&value).to_vec()))
}
