:- module(browser,
          [ browser_available/1,        % +Browser
            start_browser/0,
            start_browser/1,            % +Browser
            stop_browser/0,
            visit/1,                    % +URL
            js/2,                       % +Expression, -Value
            eventually/1,               % +Expression
            press/1,                    % +Key
            click/1,                    % +Selector
            resize/2,                   % +Width, +Height
            centre/2,                   % +Selector, -Point
            page_errors/1,              % -Errors
            mouse/3,                    % +Type, +Point, +Parameters
            devtools/3                  % +Method, +Parameters, -Result
          ]).
:- use_module(library(filesex), [delete_directory_and_contents/1]).
:- if(exists_source(library(json))).
:- use_module(library(json), [atom_json_dict/3]).
:- else.
:- use_module(library(http/json), [atom_json_dict/3]).
:- endif.
:- use_module(browser_chromium, [devtools/3]).
:- use_module(browser_firefox, []).

/** <module> Use a page in a headless browser, as a person would

A Browser is `chromium` or `firefox`. mouse/3 and devtools/3 work only in Chromium.
*/

:- dynamic running/2.                   % Driver, ProfileDirectory

driver(chromium, chromium, browser_chromium).
driver(firefox, 'firefox-esr', browser_firefox).

%!  browser_available(+Browser) is semidet.
%
%   In CI the tests are never skipped: a missing browser fails them.

browser_available(Browser) :-
    (   getenv('CI', _)
    ->  true
    ;   driver(Browser, Program, _),
        absolute_file_name(path(Program), _, [access(execute), file_errors(fail)])
    ).

%!  start_browser is det.
%!  start_browser(+Browser) is det.
%!  stop_browser is det.

start_browser :-
    start_browser(chromium).

start_browser(Browser) :-
    driver(Browser, _, Driver),
    tmp_file(bt_browser, Profile),
    make_directory(Profile),
    assertz(running(Driver, Profile)),
    drive(start(Profile)),
    resize(1360, 820).

stop_browser :-
    drive(stop),
    retract(running(_, Profile)),
    % The browser's other processes may still be writing there.
    catch(delete_directory_and_contents(Profile), error(_, _), true).

drive(Goal) :-
    running(Driver, _),
    once(Driver:Goal).

%!  visit(+URL) is det.

visit(URL) :-
    (   js("location.protocol", "http:")
    ->  % A live page goes on asking a server that has gone, and the browser reports each attempt.
        load('about:blank'),
        page_errors(_)
    ;   true
    ),
    load(URL).

load(URL) :-
    js("window.left = true", _),
    drive(navigate(URL)),
    eventually("!window.left && document.readyState === 'complete'").

%!  page_errors(-Errors:list) is det.
%
%   The exceptions and the browser's complaints since the last call.

page_errors(Errors) :-
    js("0", _),
    drive(errors(Errors)).

%!  js(+Expression:text, -Value) is det.
%
%   Evaluates Expression once the page has drawn what it was about to.

js(Expression, Value) :-
    % Escapes keep characters beyond U+FFFF whole on each version of the JSON library.
    format(string(Code),
           "new Promise(requestAnimationFrame).then(() => (~w))\c
            .then(value => encodeURIComponent(JSON.stringify([value])))", [Expression]),
    drive(evaluate(Code, Escaped)),
    uri_encoded(query_value, Json, Escaped),
    atom_json_dict(Json, [Found], []),
    Value = Found.

%!  eventually(+Expression:text) is det.
%
%   Waits until Expression is true, and raises an exception after about a minute.

eventually(Expression) :-
    (   between(1, 1500, _),
        (   catch(js(Expression, true), browser(_), fail)
        ->  true
        ;   sleep(0.03),
            fail
        )
    ->  true
    ;   throw(never(Expression))
    ).

%!  press(+Key:atom) is det.
%!  resize(+Width:positive_integer, +Height:positive_integer) is det.

press(Key) :-
    drive(press(Key)).

resize(Width, Height) :-
    drive(resize(Width, Height)).

%!  click(+Selector:text) is det.
%!  centre(+Selector:text, -Point:pair) is det.
%!  mouse(+Type:atom, +Point:pair, +Parameters:dict) is det.

click(Selector) :-
    centre(Selector, Point),
    drive(click(Point)).

centre(Selector, X-Y) :-
    format(string(Code),
           "(box => [box.x + box.width / 2, box.y + box.height / 2])\c
            (document.querySelector(`~w`).getBoundingClientRect())", [Selector]),
    js(Code, [X, Y]).

mouse(Type, X-Y, Parameters) :-
    devtools('Input.dispatchMouseEvent',
             _{type:Type, x:X, y:Y, button:left, clickCount:1}.put(Parameters), _).
