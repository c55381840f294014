:- module(test_viewer_live, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module(library(process), [process_create/3, process_wait/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/viewer').
:- use_module(support/browser).
:- use_module(support/trace_cases).
:- use_module(support/viewer_page).
:- use_module(support/viewer_patience).
:- use_module(support/viewer_proxy).

ticks(Agent, Count) :-
    forall(between(1, Count, _), tick(Agent, _)).

watch(Agent, Options, URL) :-
    start_viewer(Agent, [url(URL)|Options]),
    visit(URL),
    comes_to_say('#link', live).

% The page of an earlier test may have gone, and must not be waited for.
patient :-
    stop_viewer(t),
    begin_patience.

port(URL, Port) :-
    split_string(URL, ":/", "", [_, _, _, _, Digits|_]),
    number_string(Port, Digits).

% Runs Goal in another Prolog, as a script would. It prints an address, and waits for a line.
script_process(Goal, process(Process, In, Errors), URL) :-
    current_prolog_flag(executable, Swipl),
    module_property(bt_viewer, file(Viewer)),
    module_property(behavior_trees, file(Core)),
    module_property(viewer_patience, file(Patience)),
    process_create(Swipl, ['-f', none, '-g', Goal, '-t', halt, Core, Viewer, Patience],
                   [stdin(pipe(In)), stdout(pipe(Out)), stderr(pipe(Errors)), process(Process)]),
    read_line_to_string(Out, URL),
    close(Out).

finish(process(Process, In, Errors), Terminal) :-
    close(In),
    read_string(Errors, _, Terminal),
    close(Errors),
    process_wait(Process, _).

:- begin_tests(live, [ condition(browser_available(chromium)), setup(start_browser),
                       cleanup(( stop_viewer(t), stop_browser ))
                     ]).

test(pause_step_and_resume, [setup(patient), cleanup(( end_patience, stop_viewer(Agent) ))]) :-
    counter,
    new_agent(t, Agent),
    watch(Agent, [], _),
    tick(Agent, _),
    comes_to_tick(1),
    click('#pause'),
    comes_to_say('#link', paused),
    thread_create(ticks(Agent, 30), Ticker),
    click('#step'),
    comes_to_tick(2),
    shows('#blackboard ins', ["2"]),
    click('#pause'),
    thread_join(Ticker),
    comes_to_tick(31),
    no_errors,
    free_agent(Agent),
    comes_to_say('#notices', "The agent was freed"),
    press('Home'),
    at_tick(1).

test(a_script_that_raises_shows_its_last_tick_and_the_message) :-
    script_process('define_tree(t, update([n := n + 1, m := 1 // (15 - n)], running),
                                [blackboard([var(n, integer, 0), var(m, integer, 0)])]),
                    begin_patience, start_viewer(t, [url(URL)]), writeln(URL), flush_output,
                    prompt(_, \'\'), read(_),
                    run_agent(t, _, [rate(1000)])',
                   Process, URL),
    visit(URL),
    comes_to_say('#link', live),
    finish(Process, Terminal),
    comes_to_say('#notices', "Prolog has exited"),
    at_tick(15),
    texts('#list .error', [Message]),
    normalize_space(string(Printed), Terminal),
    sub_string(Message, 0, 30, _, Start),
    assertion(sub_string(Printed, _, _, _, Start)).

test(stopping_hands_over_the_last_tick_and_the_page_can_save_them,
     [setup(patient), cleanup(end_patience)]) :-
    counter,
    watch(t, [], _),
    ticks(t, 5),
    stop_viewer(t),
    comes_to_say('#notices', "The viewer was stopped"),
    at_tick(5),
    tmp_file(downloads, Directory),
    devtools('Page.setDownloadBehavior', _{behavior:allow, downloadPath:Directory}, _),
    click('#save'),
    directory_file_path(Directory, 't.html', File),
    once(( between(1, 3000, _), sleep(0.02), exists_file(File) )),
    uri_file_name(URL, File),
    visit(URL),
    press('End'),
    shows('#blackboard .row', ["n4 → 5"]),
    no_errors,
    delete_directory_and_contents(Directory).

test(a_redefined_tree_is_followed_and_the_old_ticks_are_kept) :-
    counter,
    watch(t, [], URL),
    ticks(t, 3),
    define_tree(t, sequence([action(fresh)])),
    comes_to_say('#notices', "The tree was redefined"),
    ticks(t, 2),
    forall(member(Load, [true, visit(URL)]),
           ( call(Load),
             comes_to_say('#tree', fresh),
             comes_to_tick(2),
             press('Home'),
             at_tick(1),
             js("($('version').selectedIndex = 0,
                  $('version').dispatchEvent(new Event('change')))", _),
             shows('#blackboard .row', ["n2 → 3"])
           )).

upgrade(t, Root, Options) =>
    define_tree(t, Root, [upgrade(true)|Options]).
upgrade(Agent, Root, Options) =>
    define_tree(t, Root, Options),
    upgrade_agent(Agent).

test(an_upgraded_agent_is_followed,
     [forall(member(Make, [=(t), new_agent(t)])), cleanup(stop_viewer(Agent))]) :-
    counter,
    call(Make, Agent),
    watch(Agent, [], _),
    ticks(Agent, 3),
    upgrade(Agent, named(doubler, update([n := n * 2])), [blackboard([var(n, integer, 0)])]),
    ticks(Agent, 2),
    comes_to_say('#tree', doubler),
    comes_to_say('#blackboard', "6 → 12"),
    shows('#link', ["live"]).

test(a_dropped_connection_is_made_again) :-
    counter,
    start_viewer(t, [url(URL), secret(tunnel)]),
    port(URL, Target),
    start_proxy(Target, Port, First),
    format(atom(Tunnel), 'http://127.0.0.1:~d/tunnel/', [Port]),
    visit(Tunnel),
    ticks(t, 3),
    comes_to_tick(3),
    stop_proxy(First),
    comes_to_say('#notices', "The connection is lost"),
    at_tick(3),
    ticks(t, 4),
    setup_call_cleanup(start_proxy(Target, Port, Second),
                       ( comes_to_tick(7), shows('#link', ["live"]), shows('#notices p', []) ),
                       stop_proxy(Second)),
    js("viewer.trace.ticks.map(tick => tick.number)", Numbers),
    assertion(Numbers == [1, 2, 3, 4, 5, 6, 7]).

test(a_restart_at_the_same_address_is_followed, [setup(patient), cleanup(end_patience)]) :-
    counter,
    watch(t, [secret(bench)], URL),
    port(URL, Port),
    ticks(t, 3),
    stop_viewer(t),
    comes_to_say('#link', stopped),
    define_tree(t, action(again)),
    start_viewer(t, [url(_), port(Port), secret(bench)]),
    ticks(t, 1),
    comes_to_say('#tree', again),
    comes_to_tick(1),
    says('#version', "3 ticks").

test(missed_ticks_show_in_the_profile_and_on_the_timeline) :-
    define_tree(t, selector([ sequence([check(n =:= 5000), update([n := n + 1])]),
                              update([n := n + 1])
                            ]),
                [blackboard([var(n, integer, 0)])]),
    start_viewer(t, [url(URL), keep(100), secret(quick)]),
    port(URL, Target),
    start_proxy(Target, Port, First),
    format(atom(Tunnel), 'http://127.0.0.1:~d/quick/', [Port]),
    visit(Tunnel),
    ticks(t, 10),
    comes_to_tick(10),
    stop_proxy(First),                  % so that the same ticks are missed on any machine
    ticks(t, 9990),
    setup_call_cleanup(start_proxy(Target, Port, Second), comes_to_tick(10_000),
                       stop_proxy(Second)),
    shows('#blackboard .row', ["n9999 → 10000"]),
    press('2'),
    says('#list p', "4 of 5 nodes reached in 110 ticks. 9,890 ticks are missing."),
    shows('#list .chip, [data-node="4"] .status', ["not seen", "not seen"]),
    js("$('timeline').getAttribute('aria-description').includes('9,890 missing')", true).

test(a_halt_shows_without_a_next_tick) :-
    define_tree(t, action(drive)),
    script(drive, [running]),
    watch(t, [], _),
    ticks(t, 1),
    comes_to_tick(1),
    halt_agent(t),
    comes_to_say('#tree', "running, halted"),
    ticks(t, 1),
    comes_to_tick(2),
    shows('#list .chip', ["■ halted", "▸ running"]),
    press('Home'),
    shows('#list .chip', ["▸ running"]).

:- end_tests(live).
