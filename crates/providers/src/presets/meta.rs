use super::prelude::*;
use crate::key::is_same_token;

pub(super) const PRESET: Preset = Preset {
    name: "meta",
    title: "Meta (WhatsApp, Facebook)",
    scheme: &Hmac { prefix: "sha256=", ..Hmac::of_body("x-hub-signature-256", Hex) },
    settings: &[Setting::VERIFY_TOKEN],
    naming: Naming::Places { id: &[], event_type: &[Pointer("/object")], time: &[] },
    resend_window: Some(Span::days(7)),
    unsigned_handshake: answer_subscription,
    sample: Template {
        headers: &[],
        body: r#"{"object":"whatsapp_business_account","entry":[{"id":"1","changes":[{"field":"messages","value":
            {"messages":[{"id":"wamid.$number","timestamp":"$seconds","type":"text","text":{"body":"Hello"}}]}}]}]}"#,
    },
    confirmed_by: Some("whatsapp 0.0.5-Alpha (npm), for the signature but not the handshake"),
    setup: &[
        "Set the app secret as the endpoint's `secret`, and make up a `verification.verify_token`.",
        "In the app's webhook settings, enter the endpoint's URL as the callback URL, with that verify token.",
    ],
    notes: &["A request may hold many updates, and is relayed whole."],
    ..Preset::USUAL
};

fn answer_subscription(request: &Request, settings: &Verification, _: Option<&Key>) -> Option<Verdict> {
    if request.method != "GET" || *request.field("hub.mode")? != *b"subscribe" {
        return None;
    }
    Some(match (&settings.verify_token, request.field("hub.verify_token")) {
        (Some(right), Some(offered)) if is_same_token(right.expose(), &offered) => {
            Verdict::Handshake(Reply::echo(request.field("hub.challenge")?))
        }
        _ => Verdict::Refused(Refusal::WrongVerifyToken),
    })
}
