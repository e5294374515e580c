//! Turns a file's bytes into text, remembering how they were stored.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16 {
        big_endian: bool,
    },
    /// The text holds a replacement character at this offset, in place of the first bad byte.
    Invalid {
        at: usize,
    },
}

pub fn decode(mut bytes: Vec<u8>) -> (String, Encoding) {
    let encoding = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => return utf16(rest, false),
        [0xfe, 0xff, rest @ ..] => return utf16(rest, true),
        [0xef, 0xbb, 0xbf, ..] => {
            bytes.drain(..3);
            Encoding::Utf8WithMark
        }
        _ => Encoding::Utf8,
    };
    match String::from_utf8(bytes) {
        Ok(text) => (text, encoding),
        Err(error) => {
            let at = error.utf8_error().valid_up_to();
            (String::from_utf8_lossy(error.as_bytes()).into_owned(), Encoding::Invalid { at })
        }
    }
}

pub fn encode(text: &str, encoding: Encoding) -> Vec<u8> {
    let marked = || format!("\u{feff}{text}");
    match encoding {
        Encoding::Utf8 | Encoding::Invalid { .. } => text.into(),
        Encoding::Utf8WithMark => marked().into(),
        Encoding::Utf16 { big_endian } => {
            marked().encode_utf16().flat_map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes }).collect()
        }
    }
}

fn utf16(bytes: &[u8], big_endian: bool) -> (String, Encoding) {
    let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let mut text = String::with_capacity(bytes.len() / 2);
    let mut first_fault = None;
    for decoded in char::decode_utf16(bytes.as_chunks::<2>().0.iter().copied().map(unit)) {
        if decoded.is_err() {
            first_fault.get_or_insert(text.len());
        }
        text.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    (text, first_fault.map_or(Encoding::Utf16 { big_endian }, |at| Encoding::Invalid { at }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_what_windows_shells_write() {
        assert_eq!(decode(b"\xff\xfea\0\xe9\0".to_vec()), ("aé".into(), Encoding::Utf16 { big_endian: false }));
        assert_eq!(decode(b"\xef\xbb\xbfa".to_vec()), ("a".into(), Encoding::Utf8WithMark));
        assert_eq!(decode(b"caf\xe9".to_vec()), ("caf\u{fffd}".into(), Encoding::Invalid { at: 3 }));
    }
}
