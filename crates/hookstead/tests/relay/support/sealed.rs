//! Looks inside what is sealed, as somebody with the master key and the database could.

use bodies::{AccountKey, Bodies, Head, Payload, Place, block};
use database::{INSTALLATION, Sealer};
use domain::AccountId;
use sqlx::AssertSqlSafe;
use uuid::Uuid;

use super::{Account, Db, MASTER_KEY, SYSTEM};

/// Each table's account, id, number, sealed head and sealed body.
const SEALED_COLUMNS: [(&str, &str); 7] = [
    ("attempts", "delivery_id, number, NULL::bytea, sealed_reply"),
    ("blocks", "id, 0, heads, bodies"),
    ("deliveries", "id, 1, NULL::bytea, sealed_reply"),
    ("events", "id, 0, CASE WHEN erased_at IS NOT NULL THEN nullif(headers, '') END, NULL::bytea"),
    ("fresh_bodies", "id, 0, head, body"),
    ("kept_duplicates", "id, 0, sealed_head, CASE WHEN sealed_head IS NOT NULL THEN body END"),
    ("rejections", "id, 0, NULL::bytea, CASE WHEN is_body_sealed THEN body END"),
];

type SealedRow = (Uuid, Uuid, i32, Option<Vec<u8>>, Option<Vec<u8>>);

impl Db {
    pub(crate) async fn bodies(&self) -> Bodies {
        let sealed = sqlx::query_scalar("SELECT sealed FROM installation");
        let sealed: Vec<u8> = sealed.fetch_one(&mut self.connect().await).await.unwrap();
        let bodies = Bodies::default();
        bodies.unlock(&Sealer::new(&MASTER_KEY.parse().unwrap()).open(INSTALLATION, &sealed).unwrap(), None);
        bodies
    }

    /// An event as it is stored, with the parts that no route shows.
    pub(crate) async fn payload(&self, account: &Account, event: &str) -> Payload {
        let (scope, bodies) = (SYSTEM.scope_of(account.id.parse::<AccountId>().unwrap()), self.bodies().await);
        let stored = store::payloads::load(&mut self.connect().await, &bodies, scope, event.parse().unwrap()).await;
        stored.unwrap().whole().unwrap()
    }

    /// The tables that hold the text, sealed or not.
    pub(crate) async fn tables_holding(&self, needle: &str) -> Vec<String> {
        let (mut holding, bodies) = (self.tables_showing(needle).await, self.bodies().await);
        for (table, columns) in SEALED_COLUMNS {
            let rows = sqlx::query_as(AssertSqlSafe(format!("SELECT account_id, {columns} FROM {table}")));
            let rows: Vec<SealedRow> = rows.fetch_all(&mut self.connect().await).await.unwrap();
            let mut opened =
                rows.into_iter().flat_map(|row| open(&bodies.key(SYSTEM.scope_of(row.0)).unwrap(), table, row));
            if opened.any(|bytes| String::from_utf8_lossy(&bytes).contains(needle)) {
                holding.push(table.into());
            }
        }
        holding.sort();
        holding.dedup();
        holding
    }
}

fn open(key: &AccountKey, table: &str, (_, id, number, head, body): SealedRow) -> Vec<Vec<u8>> {
    let flat = |head: Head| [head.provider_event_id.unwrap_or_default(), head.path, head.query, head.headers].concat();
    let place = match table {
        "blocks" => {
            let heads = block::open_heads(key, id, head.unwrap()).unwrap().into_iter().map(|it| flat(it.head));
            return heads.chain(body.map(|body| block::open_bodies(key, id, body).unwrap().into())).collect();
        }
        "events" | "fresh_bodies" => Place::Event(id.into()),
        "kept_duplicates" => Place::KeptDuplicate(id),
        "rejections" => Place::Rejection(id),
        _ => {
            let opened =
                body.filter(|it| !it.is_empty()).map(|body| key.open_exchange(Place::Reply(id, number), body).unwrap());
            let (exchange, reply) = opened.unwrap_or_default();
            let exchange = exchange.map(|it| [it.url.as_bytes(), &it.changed_headers, &it.response_headers].concat());
            return exchange.into_iter().chain(reply).collect();
        }
    };
    let head = head.map(|head| flat(key.open_head(place, head).unwrap()));
    head.into_iter().chain(body.filter(|it| !it.is_empty()).map(|body| key.open_body(place, body).unwrap())).collect()
}
