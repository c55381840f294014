:- module(browser,
          [ browser_available/0,
            start_browser/0,
            stop_browser/0,
            visit/1,                    % +URL
            js/2,                       % +Expression, -Value
            eventually/1,               % +Expression
            press/1,                    % +Key
            click/1,                    % +Selector
            mouse/3,                    % +Type, +Point, +Parameters
            centre/2,                   % +Selector, -Point
            page_errors/1,              % -Errors
            devtools/3                  % +Method, +Parameters, -Result
          ]).
:- use_module(library(filesex), [delete_directory_and_contents/1]).
:- if(exists_source(library(json))).
:- use_module(library(json), [json_read_dict/2, json_write_dict/3]).
:- else.
:- use_module(library(http/json), [json_read_dict/2, json_write_dict/3]).
:- endif.
:- use_module(library(process), [process_create/3, process_wait/2]).
:- use_module(library(uid), [geteuid/1]).

/** <module> Drive headless Chromium through its DevTools protocol
*/

:- dynamic browser/4, session/1, page_error/1.

%!  browser_available is semidet.
%
%   In CI the tests are never skipped: a missing browser fails them.

browser_available :-
    (   getenv('CI', _)
    ->  true
    ;   absolute_file_name(path(chromium), _, [access(execute), file_errors(fail)])
    ).

%!  start_browser is det.
%!  stop_browser is det.

start_browser :-
    tmp_file(bt_browser, Profile),
    atom_concat('--user-data-dir=', Profile, ProfileFlag),
    ( geteuid(0) -> Sandbox = ['--no-sandbox'] ; Sandbox = [] ),
    % The protocol runs over descriptors 3 and 4. A preloaded sanitizer would break the browser.
    process_create(path(sh),
                   [ '-c', 'unset LD_PRELOAD; exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null',
                     sh, '--headless', '--disable-gpu', '--disable-quic', '--no-first-run',
                     '--disable-background-networking', '--disable-component-update',
                     '--disable-sync', '--no-proxy-server', '--remote-debugging-pipe',
                     '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
                     ProfileFlag, 'about:blank'
                   | Sandbox
                   ],
                   [ stdin(pipe(Out, [encoding(utf8)])), stdout(pipe(In, [encoding(utf8)])),
                     stderr(null), process(Process)
                   ]),
    assertz(browser(In, Out, Process, Profile)),
    devtools('Target.createTarget', _{url:"about:blank"}, Target),
    devtools('Target.attachToTarget', Target.put(flatten, true), Attached),
    assertz(session(Attached.sessionId)),
    devtools('Runtime.enable', _{}, _),
    devtools('Log.enable', _{}, _),
    devtools('Emulation.setDeviceMetricsOverride',
             _{width:1360, height:820, deviceScaleFactor:1, mobile:false}, _).

stop_browser :-
    retractall(session(_)),
    send('Browser.close', _{}, _),
    retract(browser(In, Out, Process, Profile)),
    read_string(In, _, _),
    process_wait(Process, _),
    close(In),
    close(Out),
    % Chromium's helpers may still be writing there.
    catch(delete_directory_and_contents(Profile), error(_, _), true).

%!  devtools(+Method:atom, +Parameters:dict, -Result:dict) is det.

devtools(Method, Parameters, Result) :-
    send(Method, Parameters, Id),
    browser(In, _, _, _),
    reply(In, Id, Result).

send(Method, Parameters, Id) :-
    browser(_, Out, _, _),
    flag(browser_request, Id, Id + 1),
    findall(sessionId-Session, session(Session), Pairs),
    dict_pairs(Request, _, [id-Id, method-Method, params-Parameters|Pairs]),
    json_write_dict(Out, Request, [width(0)]),
    put_code(Out, 0),
    flush_output(Out).

reply(In, Id, Result) :-
    json_read_dict(In, Message),
    get_code(In, 0),
    (   get_dict(id, Message, Id)
    ->  (   get_dict(result, Message, Found)
        ->  Result = Found
        ;   throw(devtools(Message))
        )
    ;   (   memberchk(Message.get(method), ["Runtime.exceptionThrown", "Log.entryAdded"])
        ->  assertz(page_error(Message.params))
        ;   true
        ),
        reply(In, Id, Result)
    ).

%!  page_errors(-Errors:list) is det.
%
%   The exceptions and the browser's complaints since the last visit.

page_errors(Errors) :-
    js("0", _),
    findall(Error, page_error(Error), Errors).

%!  visit(+URL) is det.

visit(URL) :-
    js("window.left = true", _),
    retractall(page_error(_)),
    devtools('Page.navigate', _{url:URL}, _),
    eventually("!window.left && document.readyState === 'complete'").

%!  js(+Expression:text, -Value) is det.
%
%   Evaluates Expression once the page has drawn what it was about to.

js(Expression, Value) :-
    format(string(Code), "new Promise(requestAnimationFrame).then(() => (~w))", [Expression]),
    devtools('Runtime.evaluate', _{expression:Code, awaitPromise:true, returnByValue:true}, Reply),
    (   get_dict(exceptionDetails, Reply, Details)
    ->  throw(javascript(Expression, Details))
    ;   Value = Reply.result.get(value, undefined)
    ).

%!  eventually(+Expression:text) is det.
%
%   Waits until Expression is true, and raises an exception after about a minute.

eventually(Expression) :-
    (   between(1, 1000, _),
        (   catch(js(Expression, true), devtools(_), fail)
        ->  true
        ;   sleep(0.05),
            fail
        )
    ->  true
    ;   throw(never(Expression))
    ).

%!  press(+Key:atom) is det.

press(Key) :-
    devtools('Input.dispatchKeyEvent', _{type:keyDown, key:Key}, _),
    devtools('Input.dispatchKeyEvent', _{type:keyUp, key:Key}, _).

%!  click(+Selector:text) is det.
%!  centre(+Selector:text, -Point:pair) is det.
%!  mouse(+Type:atom, +Point:pair, +Parameters:dict) is det.

click(Selector) :-
    centre(Selector, Point),
    mouse(mousePressed, Point, _{}),
    mouse(mouseReleased, Point, _{}).

centre(Selector, X-Y) :-
    format(string(Code),
           "(box => [box.x + box.width / 2, box.y + box.height / 2])\c
            (document.querySelector(`~w`).getBoundingClientRect())", [Selector]),
    js(Code, [X, Y]).

mouse(Type, X-Y, Parameters) :-
    devtools('Input.dispatchMouseEvent',
             _{type:Type, x:X, y:Y, button:left, clickCount:1}.put(Parameters), _).
