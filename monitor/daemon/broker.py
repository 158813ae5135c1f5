"""One connection to the broker. A lost one is never revived, so paho cannot send anything stale after it."""

import socket
import ssl
import threading
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from monitor.errors import BadInput, Failure
from monitor.settings.services import MqttSettings, TlsSettings

MAX_PACKET_BYTES = 128_000_000  # an MQTT 5 broker keeps anything larger to itself

_VERSIONS = {"auto": (MQTTv5, MQTTv311), "5": (MQTTv5,), "3.1.1": (MQTTv311,)}
_ANSWER_WAIT_S = 10
_SESSION_EXPIRY_S = 30 * 86400
_RECEIVE_MAXIMUM = 200


class _WrongVersion(Failure):
    """The broker may speak only the other version."""


def connect(settings: MqttSettings, session: str = "", prepare: Callable[[Client], None] | None = None) -> Client:
    """A connected client with its network thread running. With a `session` name the broker keeps its subscriptions.

    `prepare` sets callbacks and a will before anything can arrive.
    """
    *earlier, last = _VERSIONS[settings.version]
    for version in earlier:
        try:
            return _connect(settings, version, session, prepare)
        except _WrongVersion:
            continue
    return _connect(settings, last, session, prepare)


def tls_context(tls: TlsSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=tls.ca_file)
        if tls.cert_file:
            context.load_cert_chain(tls.cert_file, tls.key_path, password="")
    except OSError as error:
        files = ", ".join(str(file) for file in (tls.ca_file, tls.cert_file, tls.key_path) if file)
        raise BadInput(f"mqtt.tls: cannot load {files}: {error.strerror}. Give unencrypted PEM files.") from error
    return context


def _connect(
    settings: MqttSettings, version: MQTTProtocolVersion, session: str, prepare: Callable[[Client], None] | None
) -> Client:
    clean = None if version == MQTTv5 else not session
    client = Client(CallbackAPIVersion.VERSION2, session, clean, protocol=version, reconnect_on_failure=False)
    if settings.username:
        client.username_pw_set(settings.username, settings.password())
    if settings.tls:
        client.tls_set_context(tls_context(settings.tls))
    if prepare:
        prepare(client)
    verdicts: list[Any] = []
    answered = threading.Event()

    def on_connect(_client: Client, _data: None, _flags: Any, reason: Any, _properties: Any) -> None:
        verdicts.append(reason)
        answered.set()

    client.on_connect = on_connect
    client.on_disconnect = lambda *_: answered.set()
    client.on_socket_open = lambda _client, _data, channel: _send_at_once(channel)
    host, port = settings.address
    try:
        client.connect(host, port, round(settings.keepalive), **(_session_options(session) if clean is None else {}))
    except ssl.SSLCertVerificationError as error:
        raise Failure(f"The certificate of {host}:{port} is refused: {error.verify_message}") from error
    except OSError as error:
        raise Failure(f"Cannot reach the broker at {host}:{port}: {error.strerror or error}.") from error
    client.loop_start()
    answered.wait(_ANSWER_WAIT_S)
    if verdicts and not verdicts[0].is_failure:
        return client
    client.disconnect()
    client.loop_stop()
    if verdicts and verdicts[0] != "Unsupported protocol version":
        raise Failure(f"The broker at {host}:{port} refused the login: {verdicts[0]}. Check username and password.")
    raise _WrongVersion(f"{host}:{port} did not accept an MQTT connection. Check port, tls and any client certificate.")


def _send_at_once(channel: Any) -> None:
    channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _session_options(session: str) -> dict[str, Any]:
    properties = Properties(PacketTypes.CONNECT)
    properties.ReceiveMaximum = _RECEIVE_MAXIMUM
    properties.MaximumPacketSize = MAX_PACKET_BYTES
    if session:
        properties.SessionExpiryInterval = _SESSION_EXPIRY_S
    return {"clean_start": not session, "properties": properties}
