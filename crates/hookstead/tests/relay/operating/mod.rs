//! Installing, checking, backing up and restoring.

mod backups;
mod compatibility;
mod distributing;
mod doctor;
mod egress;
mod settings_page;
mod storage_format;
mod support;
mod tls;
