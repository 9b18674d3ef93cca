//! The database or the nodes are replaced under load.

use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    sync::watch,
};

use crate::{cluster::Service, steady_load::SteadyLoad, support::*};

/// An address that follows the primary, as a virtual IP or a load balancer does.
async fn floating_address(primary: watch::Receiver<u16>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("postgres://hookstead@{}/postgres", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let port = *primary.borrow();
            tokio::spawn(async move {
                let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
                client.set_nodelay(true).and(server.set_nodelay(true))?;
                copy_bidirectional(&mut client, &mut server).await
            });
        }
    });
    url
}

#[tokio::test]
async fn long_trial_a_synchronous_standby_is_promoted_under_load_and_nothing_acknowledged_is_lost() {
    // A default that would lose commits, which the relay must override.
    let primary = Service::postgres(&["synchronous_standby_names=*", "synchronous_commit=off"]).await;
    let (standby, address) = (primary.standby().await, watch::Sender::new(primary.port));
    let url = floating_address(address.subscribe()).await;
    let nodes = join_all([(); 2].map(|()| Launch::on(&url).flags(&["--lease", "3s"]).start())).await;
    let load = SteadyLoad::prepare(&nodes).await;

    load.during(async {
        // The standby falls behind first. An answer that did not wait for it would now be for a lost event.
        standby.sql("ALTER SYSTEM SET primary_conninfo = ''").await;
        standby.sql("SELECT pg_reload_conf()::text").await;
        let waiting = "SELECT query FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query LIKE '%dedup_keys%'";
        until("ingest to wait for the standby", async || !primary.sql(waiting).await.is_empty()).await;
        drop(primary);
        address.send_replace(standby.port);
        assert_eq!(nodes[0].visitor().get("/readyz").await.status, 503);
        assert_eq!(standby.sql("SELECT pg_promote()::text").await, ["true"]);
    })
    .await;
    for node in &nodes {
        load.lost_nothing(node).await;
    }
}

#[tokio::test]
async fn long_trial_three_nodes_restart_one_by_one_under_load_and_nothing_is_lost_or_repeated() {
    let db = Db::create().await;
    // A lease that outlasts the test, so that only handing back can free a lane.
    let start = || Launch::on(&db.url).flags(&["--lease", "5m"]).start();
    let mut nodes = join_all([(); 3].map(|()| start())).await;
    let load = SteadyLoad::prepare(&nodes).await;
    load.during(async {
        for index in 0..nodes.len() {
            assert!(nodes[index].end_by(Signal::SIGTERM).await.success());
            nodes[index] = start().await;
            load.spread_over(&nodes);
            load.goes_on().await;
        }
    })
    .await;
    assert_eq!(load.lost_nothing(&nodes[0]).await, 0);
}
