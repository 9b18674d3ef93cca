//! Removes what senders and receivers wrote, and leaves the record that it happened. Keys stay, so that a resend
//! does not bring the data back.
//!
//! Each kind of thing that can hold the text has a module, which finds the next few that match.

pub mod duplicates;
pub mod events;
pub mod rejections;
pub mod replies;
pub mod searches;

use bodies::{
    Bodies,
    search::{self, Document, Finding, Words},
};
use domain::AccountScope;
use uuid::Uuid;

use crate::selection::Selection;

/// How many rejections or kept duplicates a step looks at.
const MOST_ROWS: i64 = 500;

/// What an erasure looks for, and what it opens bodies with.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub bodies: &'a Bodies,
    /// All conditions but the texts.
    pub select: &'a Selection,
    pub texts: Option<&'a search::Search>,
    pub partial_words: bool,
}

/// The rows that one step has looked at, oldest first.
#[derive(Default)]
pub struct Examined(Vec<(Uuid, Finding)>);

impl Search<'_> {
    fn words(self) -> Words {
        if self.partial_words { Words::Partial } else { Words::Whole }
    }

    /// With no text to look for, every document matches. There may be fewer findings than documents.
    async fn look_in_each(self, scope: AccountScope, documents: Vec<Document>) -> database::Result<Vec<Finding>> {
        match self.texts {
            Some(texts) => texts.look_in_each(scope, documents, self.words()).await,
            None => Ok(vec![Finding::Found; documents.len()]),
        }
    }
}

impl Examined {
    /// `None` if the range is at its end.
    pub fn last(&self) -> Option<Uuid> {
        self.0.last().map(|(id, _)| *id)
    }

    /// Leaves the rows after the step's cursor to the next step.
    pub fn end_at(&mut self, cursor: Option<Uuid>) {
        self.0.retain(|(id, _)| cursor.is_none_or(|cursor| *id <= cursor));
    }

    pub fn found<Id: From<Uuid>>(&self) -> Vec<Id> {
        self.0.iter().filter(|(_, finding)| *finding == Finding::Found).map(|(id, _)| Id::from(*id)).collect()
    }

    pub fn undecodable(&self) -> usize {
        self.0.iter().filter(|(_, finding)| *finding == Finding::Undecodable).count()
    }
}
