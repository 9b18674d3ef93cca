//! Tells people things. To have mail sent is to insert a row, so no other crate depends on this one.

mod mailer;

pub use mailer::{Mailer, MailerError};
