use super::*;

fn load(config: &str) -> Result<Languages> {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("config.toml");
    std::fs::write(&path, config).unwrap();
    Languages::load(Some(&path))
}

#[test]
fn the_built_in_tables_pass_the_checks_of_a_users() {
    let _: Tables = toml::from_str(include_str!("languages.toml")).unwrap();
    let languages = Languages::load(None).unwrap();
    for language in languages.iter() {
        language.check().unwrap_or_else(|error| panic!("{}: {error:#}", language.id));
    }
    assert_eq!(languages.of("a.pl".as_ref()).unwrap().id, "perl");
}

#[test]
fn a_table_with_all_its_commands_inherits_none_whatever_the_language() {
    for id in ["python3", "go", "ruby"] {
        let built_in = Languages::load(None).unwrap().named(id).unwrap().clone();
        for (keys, inherits) in [
            ("tools = ['x']".to_owned(), true),
            ("run = ['x']".to_owned(), true),
            ("tools = ['x']\nrun = ['x']".to_owned(), false),
            ("compile = []\nrun = ['x']".to_owned(), false),
            (format!("like = '{id}'\ntools = ['x']\nrun = ['x']"), true),
        ] {
            let languages = load(&format!("[languages.{id}]\n{keys}")).unwrap();
            let own = languages.of(format!("a.{}", built_in.extensions[0]).as_ref()).unwrap();
            let start = if inherits { &built_in } else { &Language::default() };
            assert_eq!(
                (&own.prepare, &own.compile, &own.environment),
                (&start.prepare, &start.compile, &start.environment),
                "{id}: {keys}"
            );
            assert_eq!(
                (&own.name, &own.failures.errors),
                (&built_in.name, &built_in.failures.errors)
            );
        }
    }
}

#[test]
fn a_bad_table_is_refused_with_its_key_and_its_line() {
    for (line, cause) in [
        ("falgs = []", "line 3: unknown key `falgs`; did you mean `flags`?"),
        ("is-checked = true", "line 3: unknown key `is-checked`"),
        ("tools = 'gcc'", "line 3: invalid type: string \"gcc\", expected a sequence in `tools ="),
        ("compile = 'gcc'", "line 3: expected a command as a list of words"),
        ("family = 'scripts'", "line 3: unknown variant `scripts`"),
        ("errors = ['(']", "[languages.c]: `errors` is not a regular expression"),
    ] {
        let error = load(&format!("[languages.c]\nname = 'C'\n{line}")).err().unwrap();
        assert!(format!("{error:#}").contains(cause), "{error:#}");
    }
}
