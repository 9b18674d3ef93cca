//! Compiles and runs scripts in one QuickJS context.
//!
//! A new context for each event would cost more than all the rest of its delivery. So `realm.js` freezes everything that
//! scripts share, and a script is compiled as the body of a function, whose every call starts its variables afresh.

use std::collections::HashMap;

use rquickjs::{
    Atom, Context, Ctx, Error, Filter, Function, Module, Object, Promise, Runtime, Value, context::EvalOptions,
    function::Func,
};

use super::{event::Parts, json};
use crate::{
    Failure, Script,
    limits::Limits,
    protocol::{Answer, Event, Returned, Task},
};

/// The script's name in stack traces.
const FILE: &str = "script";
const MOST_COMPILED_BYTES: usize = 512 << 10;
const LONGEST_MESSAGE: usize = 2000;
const MOST_FIELD_BYTES: usize = 64 << 10;

pub(super) struct Engine<'js> {
    context: Ctx<'js>,
    limits: Limits,
    /// What `runner.js` returned.
    runner: Object<'js>,
    /// By source, a function that runs the script's top level and returns its `transform`.
    compiled: HashMap<String, Function<'js>>,
    is_spent: bool,
}

impl<'js> Engine<'js> {
    pub(super) fn new(context: Ctx<'js>, limits: Limits) -> rquickjs::Result<Self> {
        let function = |source, name| context.eval_with_options::<Function, _>(source, named(name));
        let count_globals =
            Func::from(|context: Ctx<'js>| context.globals().own_keys::<Atom>(Filter::new().string().symbol()).len());
        let realm: Object = function(include_str!("realm.js"), "realm")?.call((count_globals,))?;
        let runner = function(include_str!("runner.js"), "runner")?.call((realm,))?;
        Ok(Self { context, limits, runner, compiled: HashMap::new(), is_spent: false })
    }

    pub(super) fn is_spent(&self) -> bool {
        self.is_spent
    }

    pub(super) fn answer(&mut self, script: &Script, task: &Task) -> Answer {
        let Task::Run { event, keeps_logs } = task else {
            return Answer { result: self.check(&script.source).map(|()| None), logs: Vec::new() };
        };
        let result = self.run(script, event, *keeps_logs);
        // A callback that the script has queued must not run during the next event.
        while self.context.drain_jobs().is_err() {
            self.context.catch();
        }
        let logs = self.call("finish", ()).unwrap_or(None::<Vec<String>>);
        self.is_spent = logs.is_none() || matches!(result, Err(Failure::MemoryLimit));
        Answer { result, logs: logs.unwrap_or_default() }
    }

    fn call<T: rquickjs::FromJs<'js>>(
        &self,
        name: &str,
        arguments: impl rquickjs::function::IntoArgs<'js>,
    ) -> rquickjs::Result<T> {
        self.runner.get::<_, Function>(name)?.call(arguments)
    }

    /// Compiles the source by itself, so that it cannot close the function that it is put in. That takes a context of its
    /// own, since a script could import a module that was declared in this one.
    fn check(&self, source: &str) -> Result<(), Failure> {
        let runtime = Runtime::new().map_err(|_| Failure::MemoryLimit)?;
        runtime.set_memory_limit(self.limits.memory);
        Context::full(&runtime).map_err(|_| Failure::MemoryLimit)?.with(|context| {
            let declare =
                |source| Module::declare(context.clone(), FILE, source).map_err(|error| syntax(&context, error));
            declare(source.to_owned())?;
            // A second declaration compiles only if the script has none.
            match declare(format!("{source}\n;let transform;")) {
                Ok(_) => Err(Failure::Syntax {
                    message: "it must declare function transform(event, env)".into(),
                    line: None,
                }),
                Err(_) => Ok(()),
            }
        })?;
        self.compile(source).map(drop)
    }

    fn compile(&self, source: &str) -> Result<Function<'js>, Failure> {
        // The script begins on the first line, so that errors give its own line numbers.
        let wrapped = format!("(function () {{ {source}\n;return transform; }})");
        self.context.eval_with_options(wrapped, named(FILE)).map_err(|error| syntax(&self.context, error))
    }

    fn compiled(&mut self, source: &str) -> Result<Function<'js>, Failure> {
        if let Some(function) = self.compiled.get(source) {
            return Ok(function.clone());
        }
        if self.compiled.keys().map(String::len).sum::<usize>() > MOST_COMPILED_BYTES {
            self.compiled.clear();
        }
        let function = self.compile(source)?;
        self.compiled.insert(source.to_owned(), function.clone());
        Ok(function)
    }

    fn run(&mut self, script: &Script, event: &Event, keeps_logs: bool) -> Result<Option<Returned>, Failure> {
        let (function, Parts { head, text, json }) = (self.compiled(&script.source)?, Parts::of(event)?);
        let threw = |error| thrown(&self.context, error);
        let json = json.unwrap_or_else(|| text.to_string());
        let parse_body = Func::from(move |context: Ctx<'js>| json::parse(&context, &json));
        let started = self.call("run", (function, &*script.env, head, &*text, parse_body, keeps_logs));
        let settled = started.and_then(|promise: Promise| promise.finish::<Option<Object>>());
        let Some(result) = settled.map_err(threw)? else { return Ok(None) };
        let text = |name| result.get::<_, Option<rquickjs::String>>(name)?.map(|it| it.to_string_lossy()).transpose();
        if let Some(fault) = text("fault").map_err(threw)? {
            return Err(Failure::BadResult(shortened(fault)));
        }
        let (fields, body) = (text("fields").map_err(threw)?.unwrap_or_default(), text("body").map_err(threw)?);
        if fields.len() > MOST_FIELD_BYTES {
            return Err(Failure::BadResult("`headers`, `path` or `query` is far too large".into()));
        }
        if body.as_ref().is_some_and(|body| body.len() > event.body.len() + self.limits.growth) {
            return Err(Failure::ResultTooLarge);
        }
        Ok(Some(Returned { fields, body: body.map(Into::into) }))
    }
}

fn named(file: &str) -> EvalOptions {
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (true, Some(file.into()));
    options
}

fn syntax(context: &Ctx<'_>, error: Error) -> Failure {
    match thrown(context, error) {
        Failure::Threw { message, line } => Failure::Syntax { message, line },
        other => other,
    }
}

fn thrown(context: &Ctx, error: Error) -> Failure {
    let exception = match error {
        Error::Exception => context.catch(),
        Error::WouldBlock => return Failure::BadResult("it returned a promise that never settles".into()),
        _ => return Failure::MemoryLimit,
    };
    let message = describe(context, &exception).unwrap_or_else(|_| "a value that cannot be shown".into());
    // The engine throws null when it has no memory left even for the error.
    if exception.is_null() || message == "InternalError: out of memory" {
        return Failure::MemoryLimit;
    }
    let stack = exception.as_exception().and_then(|exception| exception.stack());
    let place = stack.as_deref().and_then(|stack| stack.split_once(&format!("{FILE}:")));
    let line = place.and_then(|(_, place)| place.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    Failure::Threw { message: shortened(message), line }
}

fn describe<'js>(context: &Ctx<'js>, exception: &Value<'js>) -> rquickjs::Result<String> {
    let json = if exception.is_object() && !exception.is_error() { context.json_stringify(exception)? } else { None };
    json.map_or_else(|| exception.get::<rquickjs::Coerced<rquickjs::String>>().map(|text| text.0), Ok)?
        .to_string_lossy()
}

fn shortened(mut message: String) -> String {
    message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
    message
}
