//! The HTTP server.
//!
//! actix answers a request that breaks HTTP's rules with an empty 400, before any of our code sees it, and a sender that
//! never retries would lose its event. `HttpServer` has no hook for that, so the server is assembled here from actix's
//! own parts, with a `RepairingStream` between each connection and the parser.

mod flaw;
mod framing;
mod head;
mod repair;
mod stream;

use std::{
    io,
    net::{SocketAddr, TcpListener, ToSocketAddrs},
    sync::Arc,
    time::Duration,
};

use actix_http::{HttpService, error::DispatchError};
use actix_server::Server;
use actix_service::{IntoServiceFactory, ServiceFactoryExt, fn_service, map_config};
use actix_web::{App, dev::AppConfig, middleware::from_fn, web::ServiceConfig};
use tokio::{
    net::{TcpSocket, TcpStream},
    time::timeout,
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};
use tokio_util::{either::Either, sync::CancellationToken};

use self::stream::RepairingStream;

const BACKLOG: u32 = 4096;
/// Longer than a load balancer's usual minute, so that the balancer is the one to close.
const KEEP_ALIVE: Duration = Duration::from_secs(75);
const HEAD_LIMIT: Duration = Duration::from_secs(10);
const HANDSHAKE_LIMIT: Duration = Duration::from_secs(3);
const CLOSE_LIMIT: Duration = Duration::from_secs(1);
const DRAIN_SECONDS: u64 = 7;

type Connection = RepairingStream<Either<TcpStream, Box<TlsStream<TcpStream>>>>;

pub(super) fn listen(address: &str) -> io::Result<TcpListener> {
    let address = address.trim().to_socket_addrs()?.min().ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)?.into_std()
}

/// `routes` is called once on each HTTP thread.
pub(super) fn serve(
    listener: TcpListener,
    tls: Option<rustls::ServerConfig>,
    routes: impl Fn(&mut ServiceConfig) + Clone + Send + 'static,
    stop: CancellationToken,
) -> io::Result<Server> {
    let tls = tls.map(|config| TlsAcceptor::from(Arc::new(config)));
    let server = Server::build()
        .workers(threads_for_each_side())
        .shutdown_signal(stop.cancelled_owned())
        .shutdown_timeout(DRAIN_SECONDS);
    let draining = server.graceful_shutdown_signal();
    let service = move || {
        let (tls, draining) = (tls.clone(), draining.clone());
        let app = App::new().wrap(from_fn(api::observe)).configure(flaw::configure).configure(&routes);
        // Registering a route builds its OpenAPI schemas and drops them. An idle thread would keep those megabytes.
        mimalloc::collect(true);
        let app = app.into_factory().map_err(|error: actix_web::Error| error.error_response());
        let http = HttpService::build()
            .graceful_shutdown_signal(move || {
                let draining = draining.clone();
                async move { draining.notified().await }
            })
            .keep_alive(KEEP_ALIVE)
            .client_request_timeout(HEAD_LIMIT)
            .client_disconnect_timeout(CLOSE_LIMIT)
            .h1(map_config(app, |()| AppConfig::default()));
        fn_service(move |socket| accept(socket, tls.clone())).and_then(http).map_err(count_parse_error)
    };
    Ok(server.listen("hookstead", listener, service)?.run())
}

async fn accept(
    socket: TcpStream,
    tls: Option<TlsAcceptor>,
) -> Result<(Connection, Option<SocketAddr>), DispatchError> {
    socket.set_nodelay(true)?;
    let peer = socket.peer_addr().ok();
    let stream = match tls {
        Some(tls) => {
            Either::Right(Box::new(timeout(HANDSHAKE_LIMIT, tls.accept(socket)).await.map_err(io::Error::from)??))
        }
        None => Either::Left(socket),
    };
    Ok((RepairingStream::new(stream), peer))
}

/// Whatever the parser still refuses, such as a broken chunk of a body, is at least counted.
fn count_parse_error(error: DispatchError) {
    if matches!(error, DispatchError::Parse(_)) {
        telemetry::metrics::request_malformed("other");
    }
}

/// The size of each of the two thread pools, one for HTTP requests and one for everything else. Together they should
/// not outnumber the cores, or they spend their time waking each other.
pub fn threads_for_each_side() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2))
}
