package oauth

import (
	"crypto"
	"crypto/rand"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// assertion signs the JWT of RFC 7523 that stands in for a client secret.
func (c *Config) assertion(issuer string) (string, error) {
	var key crypto.PrivateKey
	var method jwt.SigningMethod
	pem := []byte(c.PrivateKey)
	if ec, err := jwt.ParseECPrivateKeyFromPEM(pem); err == nil {
		key, method = ec, jwt.GetSigningMethod("ES"+strconv.Itoa(min(ec.Params().BitSize, 512)))
	} else if key, err = jwt.ParseRSAPrivateKeyFromPEM(pem); err == nil {
		method = jwt.SigningMethodRS256
	} else if key, err = jwt.ParseEdPrivateKeyFromPEM(pem); err == nil {
		method = jwt.SigningMethodEdDSA
	}
	if method == nil {
		return "", lasting("private_key must be an unencrypted RSA, ECDSA or Ed25519 key in PEM form")
	}
	now := time.Now()
	signed, err := jwt.NewWithClaims(method, jwt.RegisteredClaims{
		Issuer: c.ClientID, Subject: c.ClientID, Audience: jwt.ClaimStrings{issuer}, ID: rand.Text(),
		IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}).SignedString(key)
	c.Secrets.Add(signed, "${oauth:assertion}")
	return signed, err
}
