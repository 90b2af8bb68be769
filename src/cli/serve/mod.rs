//! `shadecast serve`: the web app, and one elevation source and the worldwide canopy through the disk cache.

mod assets;
mod connections;

use std::{
    net::{IpAddr, Ipv4Addr},
    sync::Arc,
    time::SystemTime,
};

use anyhow::Context;
use axum::{
    Json, Router,
    extract::{Path, State},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use serde_json::{Value, json};
use shadecast::{
    formats::WorldCanopy,
    geo::TileId,
    scene::Heights,
    terrain::{Fault, Terrain, TileJson, TileSet, name_of},
};
use tower_http::{compression::CompressionLayer, set_header::SetResponseHeaderLayer};

const PRESETS: [&str; 2] = ["aws", "mapterhorn"];

/// Where the app finds the worldwide canopy. Nothing is fetched for it until the app asks.
const CANOPY: &str = "canopy/tiles.json";

#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on; 0 takes any free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets other devices in
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    #[command(flatten)]
    scene: crate::scene::SceneArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (address, tiles) = args.scene.tile_set()?;
    shadecast::block_on(async {
        let canopy = WorldCanopy::at(Heights::WORLD_CANOPY, &args.scene.fetching.options())
            .context("the canopy has no address")??;
        let canopy = TileSet::of_terrain(Terrain::new(canopy)).await?;
        let listener = tokio::net::TcpListener::bind((args.host, args.port)).await.with_context(|| {
            format!("cannot listen on port {} of {}; choose another with --port or --host", args.port, args.host)
        })?;
        println!("Serving {} at http://{}/", tiles.description().name, listener.local_addr()?);
        connections::serve(listener, routes(tiles, canopy, &address, args.scene.fetching.offline)).await
    })
}

fn routes(tiles: TileSet, canopy: TileSet, address: &str, is_offline: bool) -> Router {
    let no_sniffing = HeaderValue::from_static("nosniff");
    let mut description = tiles.description().clone();
    if address.contains("://") {
        // Tiles without a name go by their server's, which stays here.
        description.name = description.name.replace(&name_of(address), "Served elevation");
    }
    Router::new()
        .route("/config.json", get(Json(app_config(address, is_offline, &description))))
        .route("/tiles/tiles.json", get(Json(tile_json(&description))))
        .route("/canopy/tiles.json", get(Json(tile_json(canopy.description()))))
        .layer(CompressionLayer::new())
        .route("/canopy/{z}/{x}/{y}", get(tile).with_state(Arc::new(canopy)))
        .route("/tiles/{z}/{x}/{y}", get(tile))
        .fallback(get(assets::file))
        .layer(SetResponseHeaderLayer::if_not_present(header::CACHE_CONTROL, HeaderValue::from_static("no-cache")))
        .layer(SetResponseHeaderLayer::overriding(header::X_CONTENT_TYPE_OPTIONS, no_sniffing))
        .with_state(Arc::new(tiles))
}

/// The app's `config.json`: this server's source first and, offline, no service at all.
fn app_config(named: &str, is_offline: bool, description: &TileJson) -> Value {
    let id = if PRESETS.contains(&named) || named == "sample" { named } else { "served" };
    let served = json!({ "id": id, "name": description.name, "source": "tiles/tiles.json" });
    if is_offline {
        return json!({ "elevation": [served], "basemaps": [], "search": null, "canopy": CANOPY });
    }
    let others = PRESETS.into_iter().filter(|&preset| preset != id);
    let others = others.map(|id| json!({ "id": id, "name": TileJson::preset(id).map(|set| set.name), "source": id }));
    json!({ "elevation": std::iter::once(served).chain(others).collect::<Vec<_>>(), "canopy": CANOPY })
}

/// The source's description, pointing here. Its own address, which may hold a key, stays on the server.
fn tile_json(description: &TileJson) -> Value {
    // Browsers keep tiles for a day, and the next server on this port may have another source.
    let run = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    let tiles = vec![format!("{{z}}/{{x}}/{{y}}?run={run}")];
    let mut document = json!(TileJson { tiles, scheme: None, ..description.clone() });
    document["tilejson"] = "3.0.0".into();
    document
}

async fn tile(State(tiles): State<Arc<TileSet>>, Path((z, x, y)): Path<(u8, u32, u32)>) -> Response {
    match tiles.read(TileId { z, x, y }).await {
        Ok(Some(bytes)) => {
            let kind = image::guess_format(&bytes).map_or("application/octet-stream", |format| format.to_mime_type());
            ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=86400")], bytes).into_response()
        }
        Ok(None) => StatusCode::NOT_FOUND.into_response(),
        Err(error) => {
            let fault = [(Fault::HEADER, error.fault().unwrap_or(Fault::Server).code())];
            (StatusCode::BAD_GATEWAY, fault, format!("the source of tile {z}/{x}/{y}: {}", error.reason()))
                .into_response()
        }
    }
}
