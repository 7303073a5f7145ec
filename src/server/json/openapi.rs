//! Describes the routes in OpenAPI 3.1, from the API's descriptors and the comments in them.

use prost_reflect::{DescriptorPool, FieldDescriptor, FileDescriptor, Kind, MessageDescriptor, MethodDescriptor};
use serde_json::{Map, Value, json};

use super::shape::{self, Shape};
use super::wire::{BYTES, FORM, JSON};
use crate::server::service::Method;

pub fn describe(api: &DescriptorPool) -> Value {
    let methods = shape::methods(api);
    let mut paths: Map<_, _> =
        methods.iter().map(|method| (shape::path(method), json!({"post": route(method)}))).collect();
    paths.extend(fixed_routes());

    let own = |package: &str| package.starts_with("corpusd.");
    let messages = api.all_messages().filter(|message| own(message.package_name()));
    let mut schemas: Map<_, _> = messages.map(|message| (message.name().to_owned(), object(&message))).collect();
    for list in api.all_enums().filter(|list| own(list.package_name())) {
        let names: Vec<_> = list.values().map(|value| value.name().to_owned()).collect();
        let meanings = list
            .values()
            .map(|value| format!("\n- `{}`: {}", value.name(), comment(&list.parent_file(), value.path())));
        let description = format!("{}\n{}", comment(&list.parent_file(), list.path()), meanings.collect::<String>());
        schemas.insert(list.name().to_owned(), json!({"type": "string", "enum": names, "description": description}));
    }
    let streamed = methods.iter().filter(|method| Shape::of(method) == Shape::Operation);
    schemas.extend(fixed_schemas(streamed.map(|method| reference(method.output().name())).collect()));
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "corpusd",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Finds reused text. Bodies are proto3 JSON. Later releases add routes, fields and enum values.",
        },
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    })
}

fn route(method: &MethodDescriptor) -> Value {
    let (shape, input) = (Shape::of(method), method.input());
    let bytes = json!({BYTES: {"schema": {"type": "string", "format": "binary"}}});
    let mut takes = if shape == Shape::Upload { bytes.clone() } else { in_json(input.name()) };
    let parts = form_parts(&input, "");
    if parts.values().any(|part| part["format"] == "binary" || part["items"]["format"] == "binary") {
        takes[FORM] = json!({"schema": {"type": "object", "properties": parts, "additionalProperties": false}});
    }
    let (status, description, gives) = match shape {
        Shape::Unary | Shape::Upload => ("200", "The answer.", in_json(method.output().name())),
        Shape::Download => ("200", "The file.", bytes),
        Shape::Operation => ("202", "It has begun. Poll the address in Location.", in_json("Operation")),
    };
    let scope = Method::named(method.name()).map(|method| format!(" Needs the {} scope.", method.scope()));
    json!({
        "operationId": method.name(),
        "tags": [method.parent_service().name()],
        "description": comment(&method.parent_file(), method.path()) + &scope.unwrap_or_default(),
        "requestBody": {"required": true, "content": takes},
        "responses": {status: {"description": description, "content": gives}, "default": failure()},
    })
}

fn object(message: &MessageDescriptor) -> Value {
    let properties: Map<_, _> =
        message.fields().map(|field| (field.json_name().to_owned(), property(&field))).collect();
    let mut description = comment(&message.parent_file(), message.path());
    for choice in message.oneofs().filter(|choice| choice.fields().len() > 1) {
        let names: Vec<_> = choice.fields().map(|field| field.json_name().to_owned()).collect();
        description += &format!(" Set only one of {}.", names.join(", "));
    }
    // An unknown field in a request is refused, while an answer may gain fields.
    let open = !message.name().ends_with("Request");
    json!({"type": "object", "description": description, "properties": properties, "additionalProperties": open})
}

/// The parts that a form can have. A list of messages is sent as one part with its JSON.
fn form_parts(message: &MessageDescriptor, prefix: &str) -> Map<String, Value> {
    let mut parts = Map::new();
    for field in message.fields() {
        let name = format!("{prefix}{}", field.json_name());
        match shape::nested(&field) {
            _ if shape::is_file(&field) => {
                parts.insert(name, described(&field, json!({"type": "string", "format": "binary"})));
            }
            Some(inner) if !field.is_list() => parts.extend(form_parts(&inner, &format!("{name}."))),
            _ => drop(parts.insert(name, property(&field))),
        }
    }
    parts
}

fn property(field: &FieldDescriptor) -> Value {
    let one = match field.kind() {
        Kind::Double | Kind::Float => json!({"type": "number"}),
        Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => json!({"type": "integer", "format": "int32"}),
        Kind::Uint32 | Kind::Fixed32 => json!({"type": "integer", "minimum": 0, "maximum": u32::MAX}),
        Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => json!({"type": "string", "pattern": "^-?[0-9]+$"}),
        Kind::Uint64 | Kind::Fixed64 => json!({"type": "string", "pattern": "^[0-9]+$"}),
        Kind::Bool => json!({"type": "boolean"}),
        Kind::String => json!({"type": "string"}),
        Kind::Bytes => json!({"type": "string", "contentEncoding": "base64"}),
        Kind::Enum(list) => reference(list.name()),
        Kind::Message(message) => match message.full_name() {
            "google.protobuf.Timestamp" => json!({"type": "string", "format": "date-time"}),
            "google.protobuf.FieldMask" => json!({"type": "string", "examples": ["orderId,role"]}),
            _ => reference(message.name()),
        },
    };
    described(field, one)
}

fn described(field: &FieldDescriptor, one: Value) -> Value {
    let mut schema = if field.is_list() { json!({"type": "array", "items": one}) } else { one };
    schema["description"] = comment(&field.parent_file(), field.path()).into();
    schema
}

/// The comment above the definition at this place in a file, on one line.
fn comment(file: &FileDescriptor, place: &[i32]) -> String {
    let mut locations = file.file_descriptor_proto().source_code_info.iter().flat_map(|info| &info.location);
    let found = locations.find(|location| location.path == place);
    found
        .map(|location| location.leading_comments().split_whitespace().collect::<Vec<_>>().join(" "))
        .unwrap_or_default()
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn in_json(schema: &str) -> Value {
    json!({JSON: {"schema": reference(schema)}})
}

fn failure() -> Value {
    json!({"description": "The call failed. Branch on the reason.", "content": in_json("Error")})
}

/// The routes that are no method of the API.
fn fixed_routes() -> [(String, Value); 2] {
    let health = |description| json!({"description": description, "content": in_json("Health")});
    let after = "The next of the last answer. The messages up to it are forgotten.";
    let operations = json!({
        "parameters": [{"name": "id", "in": "path", "required": true, "schema": {"type": "string"}}],
        "get": {
            "operationId": "PollOperation",
            "description": "Gives the new messages of a streaming call that this caller started.",
            "parameters": [{"name": "after", "in": "query", "description": after, "schema": {"type": "integer", "minimum": 0}}],
            "responses": {"200": {"description": "Its state.", "content": in_json("Operation")}, "default": failure()},
        },
        "delete": {
            "operationId": "CancelOperation",
            "description": "Stops a streaming call that this caller started.",
            "responses": {"204": {"description": "It is stopping, or had ended."}, "default": failure()},
        },
    });
    let healthz = json!({"get": {
        "operationId": "GetHealth",
        "security": [],
        "responses": {"200": health("Checks can be answered."), "503": health("Checks cannot be answered.")},
    }});
    [("/operations/{id}".to_owned(), operations), ("/healthz".to_owned(), healthz)]
}

/// The bodies that are no message of the API. `streamed` are the messages that an operation can give.
fn fixed_schemas(streamed: Vec<Value>) -> [(String, Value); 3] {
    let text = |description| json!({"type": "string", "description": description});
    let error = json!({"type": "object", "required": ["code", "reason", "message"], "properties": {
        "code": text("The Connect protocol's code, such as not_found."),
        "reason": text("A stable code, such as PASSWORD_PROTECTED."),
        "message": text("The cause and the next step, for a person. The wording may change."),
        "details": {"type": "array", "items": {"type": "object"}, "description": "The reason again, for Connect clients."},
    }});
    let operation = json!({"type": "object", "required": ["id", "done", "messages", "next"], "properties": {
        "id": text("Poll /operations/{id}."),
        "done": {"type": "boolean", "description": "No more messages will come. Without an error, it succeeded."},
        "messages": {"type": "array", "items": {"anyOf": streamed}},
        "next": {"type": "integer", "description": "The value for after in the next poll."},
        "error": reference("Error"),
    }});
    let health = json!({"type": "object", "properties": {"status": {"enum": ["SERVING", "NOT_SERVING"]}}});
    [("Error", error), ("Operation", operation), ("Health", health)].map(|(name, schema)| (name.to_owned(), schema))
}
