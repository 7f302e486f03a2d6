//! Profiles, budgets and `reach why`.

use super::Project;

const NESTED: &str =
    "[profile.sum]\nexports = ['add']\n[profile.signs]\nextends = 'sum'\nexports = ['sign_*']\n";

#[test]
fn a_profile_has_its_own_names_and_those_it_inherits() {
    let project = Project::calc(NESTED);
    project.make();
    assert_eq!(project.index().profiles["signs"].exports, ["add", "sign_byte", "sign_short"]);
    for (node, rung) in [("0.12.18", "J"), ("10.22.0", "L2")] {
        assert_eq!(
            project.evaluate(node, "{ profile: 'signs' }", "api.sign_byte(api.add(0, 0))"),
            format!("{rung} -24")
        );
        let refusal = project.evaluate(node, "{ profile: 'sum' }", "api.sign_byte(1)");
        assert!(
            refusal.starts_with(&format!("{rung} TypeError")) && refusal.contains("sign_byte"),
            "{refusal}"
        );
        assert!(refusal.contains("signs") && refusal.contains("full"), "{refusal}");
    }
}

#[test]
fn full_can_be_switched_off() {
    let project = Project::calc(&format!("{NESTED}[profile.full]\nenabled = false\n"));
    assert!(!project.make().keys().any(|file| file.contains(".full.")));
    assert_eq!(project.evaluate("0.12.18", "{ profile: 'sum' }", "api.add(1, 1)"), "J 1002");
}

#[test]
fn all_early_errors_come_before_anything_is_lowered() {
    let project = Project::calc("[profile.a]\nexports = ['ad', 'zebra*']\n[profile.b]\nfrom = 'b.toml'\n");
    project.write("b.toml", "\nexports = ['swop']");
    let module = "(module (memory 1 1 shared) (func (export \"add\")) (func (export \"swap\")))";
    project.write("calc.wasm", wat::parse_str(module).unwrap());
    let ran = project.reach("make").exits(2).says("threads").says("did you mean `add`?").says("no `zebra*`");
    let ran = ran.says("did you mean `swap`?").says("--> b.toml:2:12").says("building scan");
    assert!(!ran.stderr.contains("building L") && !ran.stderr.contains("building J"), "{}", ran.stderr);
}

#[test]
fn a_refused_instruction_in_dropped_code_blocks_only_the_whole_module() {
    let project = Project::calc("[profile.safe]\nexports = ['one']\n");
    let module =
        "(module (func (export \"one\") (result i32) (i32.const 1)) (func (export \"fence\") atomic.fence))";
    project.write("calc.wasm", wat::parse_str(module).unwrap());
    project.reach("make").exits(2).says("fence");
    project.reach("make safe").exits(0);
    project.append("[profile.full]\nenabled = false\n[rung.L1]\nenabled = false\n");
    project.make();
    assert_eq!(project.evaluate("10.22.0", "{ profile: 'safe' }", "api.one()"), "L2 1");
}

#[test]
fn a_budget_holds_to_the_byte() {
    let project = Project::calc("[profile.sum]\nexports = ['add']\n");
    let before = project.make();
    let files = project.index().files;
    let script = files["calc.j.sum.js"].brotli.unwrap();
    let wasm = files["calc_bg.l2.sum.wasm"].raw + files["calc.reach.js"].raw;
    for (key, size, rung) in [("budget.J", script, "J"), ("budget-measure = 'raw'\nbudget.L2", wasm, "L2")] {
        project.declare(&format!("[profile.sum]\nexports = ['add']\n{key} = {size}\n"));
        assert_eq!(project.make(), before);
        project.declare(&format!("[profile.sum]\nexports = ['add']\n{key} = {}\n", size - 1));
        project.append("[profile.other]\nexports = ['swap']");
        project.reach("make").exits(1).says(&format!("`sum` is 1 B over its budget on {rung}"));
        assert_eq!(project.dist(), before);
    }
}

#[test]
fn why_prints_the_chain_or_says_that_there_is_none() {
    let project = Project::calc(NESTED);
    let chain = project.reach("why sum seed").exits(0).stdout;
    assert!(chain.find("export `add`").unwrap() < chain.rfind("(`seed`)").unwrap(), "{chain}");
    assert_eq!(project.reach("why sum double").exits(0).stdout, "the profile `sum` drops `double`\n");
    project.reach("why sum doubel").exits(2).says("did you mean `double`?");
    project.reach("why sun add").exits(2).says("did you mean `sum`?");
}

#[test]
fn why_leads_through_the_glue() {
    let project = Project::with_blake3();
    project.reach("init pkg").exits(0);
    project.append("[profile.once]\nexports = ['hash']\n");
    project
        .reach("why once __wbindgen_malloc")
        .exits(0)
        .says("`hash`, which a page calls")
        .says("export `__wbindgen_malloc`");
    project.reach("why once create_hasher").exits(0).says("drops");
}
