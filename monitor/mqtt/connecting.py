"""Opens a connection: finds the MQTT version and the will that the broker takes, or says why it takes none."""

import secrets
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from paho.mqtt.client import Client, MQTTv5, MQTTv311, WebsocketConnectionError
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from monitor.errors import BadInput, Failure
from monitor.messages import PREFIX
from monitor.mqtt.connection import Connection, Delivery, spoken
from monitor.mqtt.limits import Limits
from monitor.settings.services import MqttSettings, TlsSettings

MAX_PACKET_BYTES = 128_000_000  # an MQTT 5 broker keeps anything larger to itself

_CONNACK_WAIT_S = 10
_SESSION_EXPIRY_S = 30 * 86400
_RECEIVE_MAXIMUM = 200
_LESSER_WILLS = (Limits(retain=False), Limits(qos=0), Limits(qos=0, retain=False))
_ADVICE = {
    "Bad user name or password": "Check username and password.",
    "Not authorized": "Check username and password, and that the access list allows this client id and its will.",
    "Client identifier not valid": "Set mqtt.client_id to one that it allows.",
    "Bad authentication method": "Check how the broker expects clients to log in.",
}


@dataclass(frozen=True)
class Caller:
    """Who connects. `deliver` and `wake` are as for a Connection."""

    client_id: str
    will: tuple[str, bytes] | None = None
    keeps_session: bool = False
    deliver: Callable[[Delivery], None] = lambda _: None
    wake: Callable[[], None] = lambda: None


class _Unexplained(Failure):
    """The other end hung up without a reason, or does not speak this version."""


class _Silent(_Unexplained):
    """It did not even hang up."""


def connect(settings: MqttSettings, caller: Caller) -> Connection:
    if settings.version != "3.1.1":
        try:
            return _open(settings, caller, MQTTv5, Limits())
        except _Unexplained:
            if settings.version == "5":
                raise
    try:
        return _open(settings, caller, MQTTv311, Limits())
    except _Unexplained as error:
        if isinstance(error, _Silent) or not caller.will or not (limits := _lesser_will(settings, caller)):
            raise
    with suppress(_Unexplained):  # it may only have been starting up
        return _open(settings, caller, MQTTv311, Limits())
    return _open(settings, caller, MQTTv311, limits)


def visitor_id(settings: MqttSettings) -> str:
    """For a command: a client id of its own, so that it cannot push out the daemon or another command."""
    return f"{settings.client_id or PREFIX}-{secrets.token_hex(3)}"


def tls_context(tls: TlsSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=tls.ca_file)
        if tls.cert_file:
            context.load_cert_chain(tls.cert_file, tls.key_path, password="")
    except OSError as error:
        files = ", ".join(str(file) for file in (tls.ca_file, tls.cert_file, tls.key_path) if file)
        raise BadInput(f"mqtt.tls: cannot load {files}: {error.strerror}. Give unencrypted PEM files.") from error
    if tls.alpn:
        context.set_alpn_protocols([tls.alpn])
    return context


def _lesser_will(settings: MqttSettings, caller: Caller) -> Limits | None:
    """MQTT 3.1.1 has no reason code for a will that asks too much, so only trying shows it."""
    deaf = Caller(caller.client_id, caller.will, caller.keeps_session)
    for limits in _LESSER_WILLS:
        with suppress(_Unexplained):
            _open(settings, deaf, MQTTv311, limits).close()
            return limits
    return None


def _open(settings: MqttSettings, caller: Caller, version: MQTTProtocolVersion, limits: Limits) -> Connection:
    connection = Connection(_client(settings, caller, version, limits), limits, caller.deliver, caller.wake)
    try:
        _dial(connection.client, settings, _session_options(caller) if version == MQTTv5 else {})
    except Failure as error:
        connection.end(str(error))
        connection.close()
        raise
    connection.wait_until(lambda: connection.connack is not None, _CONNACK_WAIT_S)
    reason, hung_up = connection.connack, connection.ended
    if reason is not None and not reason.is_failure:
        return connection
    connection.close()
    place = "{}:{}".format(*settings.address)
    if reason is None or reason == "Unsupported protocol version":
        advice = "Check port, tls, transport, version and any client certificate."
        kind = _Silent if reason is None and not hung_up else _Unexplained
        raise kind(f"{place} did not accept an MQTT connection. {advice}")
    if reason == "Retain not supported" and limits.retain:
        return _open(settings, caller, version, replace(limits, retain=False))
    if reason == "QoS not supported" and limits.qos:
        return _open(settings, caller, version, replace(limits, qos=0))
    if advice := _ADVICE.get(str(reason), ""):
        raise Failure(f"The broker at {place} refused the login: {spoken(reason)}. {advice}")
    raise Failure(f"The broker at {place} refused the connection: {spoken(reason)}. See the broker's log.")


def _client(settings: MqttSettings, caller: Caller, version: MQTTProtocolVersion, limits: Limits) -> Client:
    client = Client(
        CallbackAPIVersion.VERSION2,
        caller.client_id,
        clean_session=None if version == MQTTv5 else not caller.keeps_session,
        protocol=version,
        transport=settings.transport,
        reconnect_on_failure=False,
    )
    client.ws_set_options(settings.path)
    if settings.username:
        client.username_pw_set(settings.username, settings.password())
    if settings.tls:
        client.tls_set_context(tls_context(settings.tls))
    if caller.will:
        client.will_set(*caller.will, qos=limits.qos, retain=limits.retain)
    return client


def _dial(client: Client, settings: MqttSettings, options: dict[str, Any]) -> None:
    host, port = settings.address
    try:
        client.connect(host, port, round(settings.keepalive), **options)
    except ssl.SSLCertVerificationError as error:
        raise Failure(f"The certificate of {host}:{port} is refused: {error.verify_message}") from error
    except WebsocketConnectionError as error:
        raise Failure(f"{host}:{port} has no WebSocket at {settings.path}. Check port, tls and path.") from error
    except OSError as error:
        advice = "Start it, or check mqtt.host and mqtt.port."
        raise Failure(f"Cannot reach the broker at {host}:{port}: {error.strerror or error}. {advice}") from error
    client.loop_start()


def _session_options(caller: Caller) -> dict[str, Any]:
    properties = Properties(PacketTypes.CONNECT)
    properties.ReceiveMaximum = _RECEIVE_MAXIMUM
    properties.MaximumPacketSize = MAX_PACKET_BYTES
    # A command asks for a second, so that the answer shows whether the broker keeps sessions at all.
    properties.SessionExpiryInterval = _SESSION_EXPIRY_S if caller.keeps_session else 1
    return {"clean_start": not caller.keeps_session, "properties": properties}
