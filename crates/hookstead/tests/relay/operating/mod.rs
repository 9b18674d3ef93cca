//! Installing, checking, backing up and restoring.

mod backups;
mod compatibility;
mod doctor;
mod egress;
mod settings_page;
mod storage_format;
mod support;
mod tls;
