use super::{prelude::*, svix};

pub(super) const PRESET: Preset = Preset {
    name: "clerk",
    title: "Clerk",
    naming: Naming::Places { id: svix::ID, event_type: &[Pointer("/type")], time: &[Pointer("/timestamp")] },
    sample: Template {
        headers: &[],
        body: r#"{"object":"event","type":"user.created","timestamp":$millis,"data":{"id":"user_sample"}}"#,
    },
    confirmed_by: Some("@clerk/backend 3.29.0 (npm)"),
    setup: &[
        "In Clerk's dashboard, add a webhook endpoint with the endpoint's URL and choose its events.",
        "Set its signing secret as the endpoint's `secret`.",
    ],
    ..svix::CUSTOMER
};
