//! `hookstead doctor`. What depends on the machine, such as its free disk, is tested beside the code that judges it.

use std::{fs, os::unix::fs::PermissionsExt};

use super::support::*;
use crate::support::*;

#[tokio::test]
async fn a_sound_installation_passes_and_each_fault_comes_with_its_remedy() {
    let (relay, stranger) = (Relay::start().await, Receiver::accepting().await);
    let doctor = || on_database(&relay.db, &["doctor"]).env("HOOKSTEAD_PUBLIC_URL", &relay.node.url);
    let said = succeeds(doctor()).await;
    for line in ["ok    database ", "ok    durability ", "ok    master key ", "takes webhooks", "cannot reach it"] {
        assert_says(&said, line);
    }

    let (api_only, wrong_key) =
        (Launch::on(&relay.db.url).flags(&["--roles", "api"]).start().await, database::MasterKeys::generate());
    let missing = relay.db.url.replace(&relay.db.name, "missing").replace('@', ":marker@");
    let at = |url: &str| doctor().env("HOOKSTEAD_PUBLIC_URL", url);
    for (launch, failing, remedy) in [
        (doctor().env("HOOKSTEAD_MASTER_KEY", &wrong_key), "master key", "Give the key that the database was created"),
        (Launch::command(&["doctor", "--database-url", &relay.db.url]), "master key", "openssl rand"),
        (Launch::command(&["doctor", "--database-url", &missing]), "database", "Check --database-url"),
        (at(&api_only.url), "public URL", "nodes with the ingest role"),
        (at(&stranger.url), "public URL", "pass /in/ to Hookstead unchanged"),
        (at(&format!("{}/hooks", relay.node.url)), "public URL", "pass /in/ to Hookstead unchanged"),
    ] {
        let said = launch.failure().await;
        assert_says(&said, &format!("FAIL  {failing}"));
        assert!(said.contains(remedy) && !said.contains("marker"), "{said}");
    }

    let settings =
        ["synchronous_commit = off", "search_path = public, pg_catalog", "default_transaction_read_only = on"];
    let settings = settings.map(|setting| format!("ALTER DATABASE {} SET {setting};", relay.db.name)).concat();
    let fast_clock = "CREATE FUNCTION clock_timestamp() RETURNS timestamptz RETURN now() + interval '1 hour'";
    relay.db.execute(&(settings + fast_clock)).await;
    let said = doctor().failure().await;
    for line in ["FAIL  database    it takes no writes", "SET synchronous_commit = on", "FAIL  clock", "s behind"] {
        assert_says(&said, line);
    }
}

#[tokio::test]
async fn it_looks_at_a_data_directory_and_creates_none() {
    let data_dir = tempfile::tempdir().unwrap();
    let doctor = async || on_data_dir(data_dir.path(), &["doctor"]).finish().await.1;
    assert_says(&doctor().await, "there is no data in");
    assert_eq!(fs::read_dir(&data_dir).unwrap().count(), 0);

    let mut node = Launch::embedded(data_dir.path()).start().await;
    let said = doctor().await;
    for line in ["master.key matches the database", "is free, and the database takes", "Set --public-url"] {
        assert_says(&said, line);
    }
    assert!(node.end_by(Signal::SIGTERM).await.success());
    fs::set_permissions(data_dir.path().join("master.key"), fs::Permissions::from_mode(0o644)).unwrap();
    assert_says(&doctor().await, "chmod 600");
}
