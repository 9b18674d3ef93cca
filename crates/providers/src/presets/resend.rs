use super::{prelude::*, svix};

pub(super) const PRESET: Preset = Preset {
    name: "resend",
    title: "Resend",
    naming: Naming::Places { id: svix::ID, event_type: &[Pointer("/type")], time: &[Pointer("/created_at")] },
    sample: Template {
        headers: &[],
        body: r#"{"type":"email.delivered","created_at":"$date","data":{"email_id":"$id","to":["ada@example.com"]}}"#,
    },
    confirmed_by: Some("resend 6.45.0 (npm)"),
    setup: &[
        "In Resend's dashboard, add a webhook with the endpoint's URL and choose its events.",
        "Set its signing secret as the endpoint's `secret`.",
    ],
    ..svix::CUSTOMER
};
