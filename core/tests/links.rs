//! Links that people have stored open whole in every release. The samples in `tests/links` never change.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use edgecase::page::{State, decode, encode};
use edgecase::{Options, Pass};
use serde_json::Value;

const V1: &str = include_str!("links/v1.txt");

/// Later releases may add fields.
fn holds(actual: &Value, expected: &Value) -> bool {
    expected.as_object().map_or(actual == expected, |fields| {
        fields.iter().all(|(name, value)| holds(&actual[name], value))
    })
}

fn link_to(json: &[u8]) -> String {
    format!("#v1.{}", URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(json, 1)))
}

#[test]
fn a_v1_link_opens_whole() {
    let expected = serde_json::from_str(include_str!("links/v1.json")).unwrap();
    assert!(holds(&serde_json::to_value(decode(V1).unwrap()).unwrap(), &expected));
}

#[test]
fn a_v1_link_is_written_with_the_fields_that_it_was_read_from() {
    let written = decode(&encode(&decode(V1).unwrap())).unwrap();
    let expected = serde_json::from_str(include_str!("links/v1.json")).unwrap();
    assert!(holds(&serde_json::to_value(written).unwrap(), &expected));
}

#[test]
fn the_command_makes_links_that_the_page_opens() {
    let (text, mut options) = ("define void @\"😀\"() {\n  ret void\n}\n", Options::default());
    options.passes = vec![Pass::MachineSink];
    let link = edgecase::link(text, &options, "https://example.org/play/#old").unwrap();
    assert!(link.starts_with("https://example.org/play/#v1."));
    assert_eq!(
        decode(&format!("{link}).")).unwrap(),
        State { text: text.into(), options, ..State::default() }
    );
}

#[test]
fn bad_links_are_refused_with_their_cause() {
    let why = |link: &str| decode(link).unwrap_err().to_string();
    for length in V1.find('#').unwrap()..V1.trim_end().len() {
        assert!(why(&V1[..length]).contains("cut off"), "{length}");
    }
    assert!(why("#v2.AAAA").contains("newer"));
    assert!(why(&link_to(br#"{"options": {"passes": ["next-year"]}}"#)).contains("newer"));
    assert!(why(&link_to(&vec![b' '; 70 << 20])).contains("limit of 32 MiB"));
}
