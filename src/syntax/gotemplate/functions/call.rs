//! One call of a function: its arguments, checked as Go checks them, and its result.

use std::rc::Rc;

use crate::source::{Draft, Span};
use crate::syntax::gotemplate::evaluator::Run;
use crate::syntax::gotemplate::limits;
use crate::syntax::gotemplate::value::{ANY, Data, Dict, List, Value};
use crate::syntax::gotemplate::{RenderError, format};
use crate::text::code;

pub struct Call<'a> {
    pub name: &'a str,
    pub span: Span,
    /// The whole `{{ … }}`.
    pub action: Span,
    pub arguments: &'a [Argument],
    pub run: &'a Run<'a>,
}

pub struct Argument {
    pub value: Value,
    pub span: Span,
    /// A number that is written out takes the type that the function wants.
    pub is_constant: bool,
}

pub enum Stop {
    /// The result is an unknown value.
    Unknown,
    Error(RenderError),
}

pub type Outcome = Result<Value, Stop>;

impl From<RenderError> for Stop {
    fn from(error: RenderError) -> Self {
        Self::Error(error)
    }
}

impl<'a> Call<'a> {
    pub fn argument(&self, index: usize) -> Result<&'a Argument, Stop> {
        self.arguments.get(index).ok_or(Stop::Unknown)
    }

    /// An argument to be passed on unread, so it may be unknown.
    pub fn value(&self, index: usize) -> Result<&'a Value, Stop> {
        Ok(&self.argument(index)?.value)
    }

    /// A known argument, whose items may be unknown.
    pub fn data(&self, index: usize) -> Result<&'a Data, Stop> {
        Some(&self.value(index)?.data).filter(|data| !data.is_unknown()).ok_or(Stop::Unknown)
    }

    /// An argument that is known throughout, and safe to recurse into.
    pub fn whole(&self, index: usize) -> Result<&'a Data, Stop> {
        let data = &self.value(index)?.data;
        self.survey(data).map(|()| data)
    }

    pub fn survey(&self, data: &Data) -> Result<(), Stop> {
        if data.survey(&self.run.budget, self.span)? { Ok(()) } else { Err(Stop::Unknown) }
    }

    /// Reads every argument from `first` on.
    pub fn each<T>(&self, first: usize, read: impl Fn(&Self, usize) -> Result<T, Stop>) -> Result<Vec<T>, Stop> {
        (first..self.arguments.len()).map(|index| read(self, index)).collect()
    }

    pub fn truth(&self, index: usize) -> Result<bool, Stop> {
        self.value(index)?.data.truth().ok_or(Stop::Unknown)
    }

    /// Any argument, as `%v` prints it.
    pub fn printed(&self, index: usize) -> Result<String, Stop> {
        self.whole(index).map(format::plain)
    }

    pub fn string(&self, index: usize) -> Result<&'a str, Stop> {
        self.data(index)?;
        Ok(&self.draft(index)?.text)
    }

    /// A string with its pieces, some of which may be holes.
    pub fn draft(&self, index: usize) -> Result<&'a Draft, Stop> {
        match &self.value(index)?.data {
            data @ Data::Str(text) => self.spend(data.own_size()).map(|()| &**text),
            Data::List(_) | Data::Dict(_) => Err(self.mistyped(index, "a string", Some("toJson"))),
            Data::Nil => Err(self.mistyped(index, "a string", Some("default \"\""))),
            _ => Err(self.mistyped(index, "a string", Some("toString"))),
        }
    }

    pub fn int(&self, index: usize) -> Result<i64, Stop> {
        match *self.data(index)? {
            Data::Int(number) => Ok(number),
            Data::Float(number) if number.fract() == 0.0 && self.argument(index)?.is_constant => Ok(number as i64),
            _ => Err(self.mistyped(index, "an `int`", Some("int"))),
        }
    }

    pub fn list(&self, index: usize) -> Result<&'a List, Stop> {
        match self.data(index)? {
            Data::List(list) => Ok(list),
            Data::Nil => Err(self.mistyped(index, "a list", Some("default list"))),
            _ => Err(self.mistyped(index, "a list", None)),
        }
    }

    pub fn dict(&self, index: usize) -> Result<Rc<Dict>, Stop> {
        match self.data(index)? {
            Data::Dict(dict) => Ok(dict.clone()),
            Data::Nil => Ok(Dict::new(ANY, [])),
            _ => Err(self.mistyped(index, "a map", None)),
        }
    }

    /// The complaint about an argument's type, with the function that would convert it.
    pub fn mistyped(&self, index: usize, wanted: &str, converter: Option<&str>) -> Stop {
        let (Ok(argument), Ok(data)) = (self.argument(index), self.data(index)) else { return Stop::Unknown };
        let (written, found) = (self.run.sources.text(argument.span), data.description());
        let message = format!("`{}` needs {wanted}, but {} is {found}", self.name, code(written));
        let help = match converter {
            Some(converter) => format!("write {}", code(&format!("({written} | {converter})"))),
            None => format!("give it {wanted}, and check the order of the arguments"),
        };
        RenderError::failed(argument.span, message).help(help).related(argument.value.supplier, "set here").into()
    }

    /// The call fails. `problem` follows the function's name.
    pub fn fail(&self, problem: &str, help: &str) -> Stop {
        let error = RenderError::failed(self.span, format!("`{}` {problem}", self.name));
        error.help(help).related(self.supplier(), "set here").into()
    }

    /// To be called before making a value that may be far larger than the arguments.
    pub fn reserve(&self, bytes: usize) -> Result<(), Stop> {
        Ok(limits::check_value_size(bytes, self.span)?)
    }

    pub fn spend(&self, bytes: usize) -> Result<(), Stop> {
        Ok(self.run.budget.spend(bytes, self.span)?)
    }

    /// The subject of a function comes last, so that it can be piped.
    pub fn supplier(&self) -> Option<Span> {
        self.arguments.iter().rev().find_map(|argument| argument.value.supplier)
    }

    /// An unknown value that changes when the arguments do.
    pub fn unknown(&self) -> Result<Value, RenderError> {
        let arguments = self.arguments.iter().map(|argument| &argument.value);
        self.run.fingerprint(self.name, arguments, self.span).map(Value::unknown)
    }

    /// A newly made result.
    pub fn give(&self, data: impl Into<Data>) -> Outcome {
        self.give_data(data.into())
    }

    fn give_data(&self, data: Data) -> Outcome {
        self.reserve(data.own_size())?;
        self.spend(data.own_size())?;
        Ok(data.supplied_by(self.supplier()))
    }

    pub fn give_list(&self, items: impl IntoIterator<Item = Value>) -> Outcome {
        self.give(Data::list(ANY, items))
    }

    pub fn give_strings(&self, texts: impl IntoIterator<Item = impl Into<Data>>) -> Outcome {
        self.give(Data::list("string", self.items(texts)?))
    }

    /// Newly made items of a result, which stop at the limit however many there are.
    pub fn items(&self, items: impl IntoIterator<Item = impl Into<Data>>) -> Result<Vec<Value>, Stop> {
        let supplier = self.supplier();
        let made = |(index, item)| {
            self.reserve(index * limits::ITEM_BYTES).map(|()| Into::<Data>::into(item).supplied_by(supplier))
        };
        items.into_iter().enumerate().map(made).collect()
    }
}
