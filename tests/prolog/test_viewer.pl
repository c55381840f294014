:- module(test_viewer, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module(library(socket), [tcp_connect/3]).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/viewer').
:- use_module(support/browser).
:- use_module(support/sights).

counter :-
    define_tree(t, update([n := n + 1]), [blackboard([var(n, integer, 0)])]).

address(URL, Port, Path) :-
    uri_components(URL, uri_components(_, Authority, Path, _, _)),
    uri_authority_components(Authority, uri_authority(_, _, '127.0.0.1', Port)).

send(URL, Method, Name, Headers, Stream) :-
    address(URL, Port, Path),
    tcp_connect('127.0.0.1':Port, Stream, [bypass_proxy(true)]),
    format(atom(Host), 'Host: 127.0.0.1:~d', [Port]),
    (   Headers = [First|_], sub_atom(First, 0, _, _, 'Host')
    ->  All = Headers
    ;   All = [Host|Headers]
    ),
    ( sub_atom(Name, 0, _, _, /) -> Target = Name ; atom_concat(Path, Name, Target) ),
    format(Stream, '~w ~w HTTP/1.1\r\n', [Method, Target]),
    forall(member(Header, All), format(Stream, '~w\r\n', [Header])),
    format(Stream, '\r\n', []),
    flush_output(Stream).

request(URL, Method, Name, Headers, Code, Reply) :-
    setup_call_cleanup(send(URL, Method, Name, Headers, Stream), read_string(Stream, _, Reply),
                       close(Stream)),
    sub_string(Reply, 9, 3, _, Digits),
    number_string(Code, Digits).

post(URL, Command) :-
    request(URL, 'POST', Command, [], 200, _).

is_held(Agent) :-
    catch(( call_with_time_limit(0.2, tick(Agent, _)), fail ), time_limit_exceeded, true).

:- dynamic ran/0.

:- begin_tests(server, [cleanup(stop_viewer(t))]).

test(only_its_own_page_is_answered) :-
    counter,
    start_viewer(t, [url(URL)]),
    address(URL, Port, _),
    format(atom(Own), 'Origin: http://127.0.0.1:~d', [Port]),
    format(atom(Rebound), 'Host: other.example:~d', [Port]),
    forall(member(Method-Name-Headers-Expected,
                  [ 'GET'-''-[]-200,
                    'POST'-resume-[Own]-200,
                    'GET'-''-[Rebound]-403,
                    'POST'-pause-['Origin: http://other.example']-403,
                    'POST'-pause-['Origin: http://127.0.0.1:1']-403,
                    'POST'-pause-['Origin: null']-403,
                    'GET'-''-['Sec-Fetch-Site: cross-site']-403,
                    'GET'-pause-[]-404,
                    'GET'-(/)-[]-404,
                    'POST'-'/pause'-[]-404,
                    'GET'-'../viewer.pl'-[]-404,
                    'POST'-'assertz(test_viewer:ran)'-[]-404,
                    'GET'-'ticks?state=x&after=assertz(test_viewer:ran)'-[]-404,
                    'GET'-'ticks?state=x&after=99999999999999999999'-[]-404
                  ]),
           ( request(URL, Method, Name, Headers, Code, _),
             assertion(Name-Headers-Code == Name-Headers-Expected)
           )),
    assertion(\+ ran),
    assertion(\+ is_held(t)).

test(listens_on_loopback_alone, condition(exists_file('/proc/net/tcp'))) :-
    counter,
    start_viewer(t, [url(URL)]),
    address(URL, Port, _),
    file_text('/proc/net/tcp', Sockets),
    format(string(Listener), "0100007F:~|~`0t~16R~4+ 00000000:0000 0A", [Port]),
    assertion(sub_string(Sockets, _, _, _, Listener)).

test(pause_step_and_resume) :-
    counter,
    start_viewer(t, [url(URL), paused(true)]),
    assertion(is_held(t)),
    post(URL, step),
    tick(t, _),
    assertion(is_held(t)),
    post(URL, resume),
    tick(t, _),
    assertion(blackboard_get(t, n, 2)).

test(a_pause_ends_when_the_page_has_gone) :-
    counter,
    start_viewer(t, [url(URL)]),
    post(URL, pause),
    assertion(is_held(t)),
    call_with_time_limit(60, tick(t, success)).

test(stopping_releases_the_agent_and_the_port) :-
    counter,
    start_viewer(t, [url(URL), paused(true)]),
    thread_create(tick(t, _), Ticker),
    stop_viewer(t),
    thread_join(Ticker),
    address(URL, Port, _),
    start_viewer(t, [url(_), port(Port)]).

test(a_reader_that_stalls_misses_ticks_and_holds_nothing_up) :-
    counter,
    start_viewer(t, [url(URL), keep(3)]),
    send(URL, 'GET', 'ticks?after=0&state=live', [], Stalled),
    forall(between(1, 5000, _), tick(t, _)),
    request(URL, 'GET', 'ticks?after=1&state=live', [], 200, Reply),
    close(Stalled, [force(true)]),
    split_string(Reply, " \n", "", Parts),
    atomic_list_concat(Parts, Json),
    assertion(sub_string(Json, _, _, _, "\"start\":[[\"n\",\"4997\"]]")).

test(prolog_exits_cleanly_with_a_paused_agent) :-
    current_prolog_flag(executable, Swipl),
    module_property(bt_viewer, file(Viewer)),
    module_property(behavior_trees, file(Core)),
    process_create(Swipl,
                   [ '-f', none,
                     '-g', 'define_tree(t, wait(9)), start_viewer(t, [url(_), paused(true)]), \c
                            thread_create(tick(t, _), _), sleep(0.2)',
                     '-t', halt, Core, Viewer
                   ],
                   [stderr(pipe(Errors)), process(Process)]),
    read_string(Errors, _, Complaints),
    close(Errors),
    process_wait(Process, Status),
    assertion(Status-Complaints == exit(0)-"").

:- end_tests(server).

replay(Tree, Ticks) :-
    scratch_file(html, File),
    save_viewer(Tree, Ticks, File),
    uri_file_name(URL, File),
    visit(URL).

texts(Selector, Texts) :-
    format(string(Code),
           "[...document.querySelectorAll(`~w`)]\c
            .map(e => [...e.textContent].map(c => c.codePointAt()))",
           [Selector]),
    js(Code, CodeLists),
    maplist(string_codes, Texts, CodeLists).

shows(Selector, Expected) :-
    texts(Selector, Texts),
    assertion(Texts == Expected).

paints(Expected) :-
    js("[...document.querySelectorAll('.node')].map(e => e.dataset.paint).join(' ')", Paints),
    assertion(Paints == Expected).

at_tick(Expected) :-
    js("Number($('number').value)", Number),
    assertion(Number == Expected).

no_errors :-
    page_errors(Errors),
    assertion(Errors == []).

:- begin_tests(page, [condition(browser_available), setup(start_browser), cleanup(stop_browser)]).

test(keys_and_buttons_step_through_ticks) :-
    meal_ticks(Ticks),
    replay(meal, Ticks),
    paints("success failure success skipped"),
    press('ArrowRight'),
    paints("success success skipped skipped"),
    click('#end'),
    shows('.tag.status', ["▸ running", "✗ failure", "✗ failure", "▸ running"]),
    shows('.tag.order', ["1", "2", "3", "4"]),
    click('#previous'),
    at_tick(2),
    press('Home'),
    press('.'),
    at_tick(3),
    no_errors.

test(stepping_inside_a_tick) :-
    meal_ticks(Ticks),
    replay(meal, Ticks),
    forall(between(1, 4, _), press('ArrowDown')),
    paints("entered failure skipped skipped").

test(playing_stops_at_the_end_and_scrubbing_goes_back) :-
    meal_ticks(Ticks),
    replay(meal, Ticks),
    press(' '),
    eventually("$('number').value === '3' && $('play').ariaPressed === 'false'"),
    click('#timeline'),
    at_tick(2).

test(pan_zoom_and_fit) :-
    meal_ticks(Ticks),
    replay(meal, Ticks),
    centre('[data-node="2"]', X-Y),
    mouse(mousePressed, 50-100, _{}),
    mouse(mouseMoved, 90-130, _{buttons:1}),
    mouse(mouseReleased, 90-130, _{}),
    centre('[data-node="2"]', PannedX-PannedY),
    assertion(abs(PannedX - X - 40) + abs(PannedY - Y - 30) < 1),
    js("camera.scale", Scale),
    mouse(mouseWheel, 300-300, _{deltaX:0, deltaY: -200, button:none}),
    format(string(Closer), "camera.scale > ~w", [Scale]),
    eventually(Closer),
    press(f),
    centre('[data-node="2"]', FitX-FitY),
    assertion(abs(FitX - X) + abs(FitY - Y) < 1).

test(the_blackboard_marks_changes) :-
    define_tree(t, update([n := n + 1]), [blackboard([var(n, integer, 0), var(m, integer, 7)])]),
    traced(t, 450, Ticks),
    replay(t, Ticks),
    press('End'),
    shows('#blackboard .row', ["n449 → 450", "m7"]),
    shows('#blackboard .changed ins', ["450"]).

test(the_page_and_prolog_agree_on_why) :-
    define_tree(t, sequence(with_partial_memory,
                            [ selector([one_shot(success_only, action(a)), action(a)]),
                              if_then_else(condition(no), action(a), action(a)),
                              parallel(success_on_all, with_true_memory, [action(slow), action(a)]),
                              action(bad), action(a)
                            ])),
    maplist(script, [no, slow, bad], [[failure], [running, running, success], [throw(oops(1))]]),
    traced(t, 4, Ticks),
    replay(t, Ticks),
    findall([N, Id, Decider],
            ( member(Tick, Ticks), arg(1, Tick, N), tree_node(t, Id, _),
              why_not_ticked(t, Tick, Id, decided_by(Decider, _, _))
            ),
            Expected),
    js("viewer.trace.ticks.flatMap(tick => viewer.nodes.slice(1).flatMap(({id}) => {
          const marks = marksOf(tick, Infinity);
          return marks.get(id)?.orders.length ? []
            : [[tick.number, id, whySkipped(viewer.nodes, tick, marks, id).id]];
        }))", Found),
    assertion(Found == Expected),
    click('[data-node="5"]'),
    shows('#node .link', ["one_shot(success_only)"]).

test(the_profile_lists_what_was_never_reached) :-
    meal_ticks([First, Second|_]),
    replay(meal, [First, Second]),
    click('[data-mode=profile]'),
    shows('.tag.status', ["2 ×", "2 ×", "1 ×", "never"]).

test(a_counterexample_plays_its_loop_again) :-
    meal_ticks([First, tick(2, Status, Events), Third]),
    replay(meal, [First, tick(2, Status, [loop_start, choice(0)|Events]), Third]),
    press(' '),
    eventually("$('number').value === '3'"),
    eventually("$('facts').textContent.includes('the loop starts here')").

test(awkward_names_stay_text) :-
    awkward_tree(Ticks),
    once(current_tree(awkward(Name), _)),
    replay(awkward(Name), Ticks),
    findall(Text, ( awkward_name(_, Shown), atom_string(Shown, Text) ), Texts),
    shows('.node .title', Texts),
    shows('img, i, script:not(#data):not(:last-of-type)', []),
    js("'x' in window", false),
    no_errors.

test(a_tree_without_ticks) :-
    meal_ticks(_),
    replay(meal, []),
    maplist(press, ['ArrowRight', 'ArrowDown', '.', ' ', j, '2', h]),
    paints("composite condition condition action"),
    no_errors.

test(five_hundred_nodes_and_ten_thousand_ticks) :-
    wide_tree(wide, 100),
    traced(wide, 10_000, Ticks),
    replay(wide, Ticks),
    press('End'),
    shows('#blackboard ins', ["10000", "1"]),
    centre('[data-node="501"]', X-Y),
    assertion(( X > 0, X < 1030, Y > 50, Y < 740 )),
    press(/),
    devtools('Input.insertText', _{text:"branch(77)"}, _),
    press('Enter'),
    shows('#node b', ["branch(77)"]),
    no_errors.

test(live, cleanup(stop_viewer(Agent))) :-
    counter,
    new_agent(t, Agent),
    start_viewer(Agent, [url(URL)]),
    tick(Agent, _),
    visit(URL),
    eventually("$('number').value === '1' && $('link').textContent === 'live'"),
    click('#pause'),
    eventually("$('link').textContent === 'paused'"),
    thread_create(forall(between(1, 30, _), tick(Agent, _)), Ticker),
    click('#step'),
    eventually("$('number').value === '2'"),
    shows('#blackboard ins', ["2"]),
    click('#pause'),
    thread_join(Ticker),
    eventually("$('number').value === '31'"),
    no_errors,
    free_agent(Agent),
    eventually("$('link').textContent === 'ended'"),
    press('Home'),
    at_tick(1).

:- end_tests(page).
