//! Links orders into one work.

use super::Corpus;
use crate::api;
use crate::archive::ingest::validate_metadata;
use crate::error::{Error, Result};
use crate::model::Task;

impl Corpus {
    pub fn get_order(&self, request: api::GetOrderRequest, _: &Task) -> Result<api::GetOrderResponse> {
        Ok(api::GetOrderResponse { order: Some(self.store.read()?.ties(&request.id)?) })
    }

    pub fn link_order(&self, request: api::LinkOrderRequest, task: &Task) -> Result<api::LinkOrderResponse> {
        let api::LinkOrderRequest { order_id, parent_order_id: parent, keep_links } = request;
        if order_id.is_empty() || (keep_links && parent.is_empty()) {
            return Err(Error::invalid("name the order, and the parent to link it to"));
        }
        for id in [&order_id, &parent] {
            validate_metadata(&api::Metadata { order_id: id.clone(), ..Default::default() })?;
        }
        self.store.change(task, |changes| {
            if keep_links {
                changes.join_works(&order_id, &parent)
            } else {
                changes.link_orders(&[(order_id.as_str(), parent.as_str())].into())
            }
        })?;
        Ok(api::LinkOrderResponse { order: Some(self.store.read()?.ties(&order_id)?) })
    }
}
